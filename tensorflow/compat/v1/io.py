"""`tf.compat.v1.io`: `tf.io`, and the names that it has lost."""

from tensorflow.python.files.records import TFRecordCompressionType as TFRecordCompressionType
from tensorflow.python.files.records import tf_record_iterator as tf_record_iterator
from tensorflow.python.version_one.aliases import finder as _finder

__getattr__ = _finder("io.", {}, {}, refused="")
