"""A private path of TensorFlow from which other libraries import these."""

from tensorflow.python.files.records import TFRecordOptions as TFRecordOptions
from tensorflow.python.files.records import TFRecordWriter as TFRecordWriter
from tensorflow.python.files.records import tf_record_iterator as tf_record_iterator
