"""`tf.summary`: writing data for TensorBoard."""

from tensorflow.python.summary.graphs import graph as graph
from tensorflow.python.summary.graphs import trace_export as trace_export
from tensorflow.python.summary.graphs import trace_off as trace_off
from tensorflow.python.summary.graphs import trace_on as trace_on
from tensorflow.python.summary.kinds import audio as audio
from tensorflow.python.summary.kinds import histogram as histogram
from tensorflow.python.summary.kinds import image as image
from tensorflow.python.summary.kinds import scalar as scalar
from tensorflow.python.summary.kinds import text as text
from tensorflow.python.summary.state import record_if as record_if
from tensorflow.python.summary.state import should_record_summaries as should_record_summaries
from tensorflow.python.summary.writers import SummaryWriter as SummaryWriter
from tensorflow.python.summary.writers import create_file_writer as create_file_writer
from tensorflow.python.summary.writers import create_noop_writer as create_noop_writer
from tensorflow.python.summary.writers import flush as flush
from tensorflow.python.summary.writing import write as write
from tensorflow.summary import experimental as experimental
