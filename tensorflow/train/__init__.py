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

_EXAMPLE_SCHEMAS = {
    "example": "Example SequenceExample",
    "feature": "BytesList Feature FeatureList FeatureLists Features FloatList Int64List",
}


def __getattr__(name: str) -> object:
    """Finds `Example` and its kin on first use, since they need protobuf."""
    import importlib

    for schema, names in _EXAMPLE_SCHEMAS.items():
        if name in names.split():
            module = importlib.import_module(f"tensorflow.core.example.{schema}_pb2")
            return globals().setdefault(name, getattr(module, name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *" ".join(_EXAMPLE_SCHEMAS.values()).split()})
