"""Top-level names for initializers and shuffling."""

from tensorflow.python.random.initializers import constant_initializer as constant_initializer
from tensorflow.python.random.initializers import ones_initializer as ones_initializer
from tensorflow.python.random.initializers import (
    random_normal_initializer as random_normal_initializer,
)
from tensorflow.python.random.initializers import (
    random_uniform_initializer as random_uniform_initializer,
)
from tensorflow.python.random.initializers import zeros_initializer as zeros_initializer
from tensorflow.python.random.stateless import random_index_shuffle as random_index_shuffle
