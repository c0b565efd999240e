"""`tf.train`: checkpoints, examples and other support for training."""

from tensorflow.python.checkpoint.checkpoint import Checkpoint as Checkpoint
from tensorflow.python.checkpoint.manager import CheckpointManager as CheckpointManager
from tensorflow.python.checkpoint.options import CheckpointOptions as CheckpointOptions
from tensorflow.python.checkpoint.reader import list_variables as list_variables
from tensorflow.python.checkpoint.reader import load_checkpoint as load_checkpoint
from tensorflow.python.checkpoint.reader import load_variable as load_variable
from tensorflow.python.checkpoint.state_file import checkpoints_iterator as checkpoints_iterator
from tensorflow.python.checkpoint.state_file import get_checkpoint_state as get_checkpoint_state
from tensorflow.python.checkpoint.state_file import latest_checkpoint as latest_checkpoint
from tensorflow.python.checkpoint.views import CheckpointView as CheckpointView
from tensorflow.python.checkpoint.views import TrackableView as TrackableView
from tensorflow.python.training.cluster_spec import ClusterSpec as ClusterSpec
from tensorflow.python.training.coordinator import Coordinator as Coordinator
from tensorflow.python.training.moving_averages import (
    ExponentialMovingAverage as ExponentialMovingAverage,
)
from tensorflow.train import experimental as experimental
