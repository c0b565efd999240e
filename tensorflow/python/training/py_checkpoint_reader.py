"""A private path of TensorFlow from which programs import the reader of checkpoints."""

from tensorflow.python.checkpoint.reader import CheckpointReader as CheckpointReader

NewCheckpointReader = CheckpointReader
