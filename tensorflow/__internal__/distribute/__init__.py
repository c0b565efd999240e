"""What optimizers ask of strategies."""

from tensorflow.__internal__.distribute import interim as interim
from tensorflow.python.distribute.merging import (
    strategy_supports_no_merge_call as strategy_supports_no_merge_call,
)
