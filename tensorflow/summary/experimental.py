"""`tf.summary.experimental`: the default step, and support for new kinds of summary."""

from tensorflow.python.summary.state import get_step as get_step
from tensorflow.python.summary.state import set_step as set_step
from tensorflow.python.summary.writing import summary_scope as summary_scope
from tensorflow.python.summary.writing import write_raw_pb as write_raw_pb
