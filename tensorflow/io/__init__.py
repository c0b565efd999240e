"""`tf.io`: reading and writing data."""

from tensorflow.io import gfile as gfile
from tensorflow.python.files.file_ops import match_filenames_once as match_filenames_once
from tensorflow.python.files.file_ops import matching_files as matching_files
from tensorflow.python.files.file_ops import read_file as read_file
from tensorflow.python.files.file_ops import write_file as write_file
from tensorflow.python.files.records import TFRecordOptions as TFRecordOptions
from tensorflow.python.files.records import TFRecordWriter as TFRecordWriter
from tensorflow.python.serialization.tensor_bytes import parse_tensor as parse_tensor
from tensorflow.python.serialization.tensor_bytes import serialize_tensor as serialize_tensor
from tensorflow.python.graph.protos import write_graph as write_graph
from tensorflow.python.sparse.conversion import deserialize_many_sparse as deserialize_many_sparse
from tensorflow.python.sparse.conversion import serialize_many_sparse as serialize_many_sparse
from tensorflow.python.sparse.conversion import serialize_sparse as serialize_sparse
