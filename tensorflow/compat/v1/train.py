"""`tf.compat.v1.train`: reading the checkpoints and meta graphs of TensorFlow 1."""

from tensorflow.python.checkpoint.reader import CheckpointReader as NewCheckpointReader  # noqa: F401
from tensorflow.python.checkpoint.state_file import checkpoint_exists as checkpoint_exists
from tensorflow.python.older_models.sessions import import_meta_graph as import_meta_graph
from tensorflow.python.summary.summary_iterator import summary_iterator as summary_iterator
from tensorflow.python.version_one.aliases import finder as _finder

__getattr__ = _finder("train.", {"write_graph": "io.write_graph"}, {}, refused="")
