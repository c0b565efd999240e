"""`tf.io`: reading and writing data."""

from tensorflow.io import gfile as gfile
from tensorflow.python.files.file_ops import match_filenames_once as match_filenames_once
from tensorflow.python.files.file_ops import matching_files as matching_files
from tensorflow.python.files.file_ops import read_file as read_file
from tensorflow.python.files.file_ops import write_file as write_file
from tensorflow.python.files.records import TFRecordOptions as TFRecordOptions
from tensorflow.python.files.records import TFRecordWriter as TFRecordWriter
from tensorflow.python.graph.protos import write_graph as write_graph
from tensorflow.python.image.codecs import decode_and_crop_jpeg as decode_and_crop_jpeg
from tensorflow.python.image.codecs import decode_bmp as decode_bmp
from tensorflow.python.image.codecs import decode_gif as decode_gif
from tensorflow.python.image.codecs import decode_image as decode_image
from tensorflow.python.image.codecs import decode_jpeg as decode_jpeg
from tensorflow.python.image.codecs import decode_jxl as decode_jxl
from tensorflow.python.image.codecs import decode_png as decode_png
from tensorflow.python.image.codecs import decode_webp as decode_webp
from tensorflow.python.image.codecs import encode_jpeg as encode_jpeg
from tensorflow.python.image.codecs import encode_png as encode_png
from tensorflow.python.image.codecs import extract_jpeg_shape as extract_jpeg_shape
from tensorflow.python.image.codecs import is_jpeg as is_jpeg
from tensorflow.python.parsing.decoding import decode_base64 as decode_base64
from tensorflow.python.parsing.decoding import decode_compressed as decode_compressed
from tensorflow.python.parsing.decoding import decode_csv as decode_csv
from tensorflow.python.parsing.decoding import decode_raw as decode_raw
from tensorflow.python.parsing.decoding import encode_base64 as encode_base64
from tensorflow.python.parsing.examples import decode_json_example as decode_json_example
from tensorflow.python.parsing.examples import parse_example as parse_example
from tensorflow.python.parsing.examples import parse_sequence_example as parse_sequence_example
from tensorflow.python.parsing.examples import parse_single_example as parse_single_example
from tensorflow.python.parsing.examples import (
    parse_single_sequence_example as parse_single_sequence_example,
)
from tensorflow.python.parsing.features import FixedLenFeature as FixedLenFeature
from tensorflow.python.parsing.features import FixedLenSequenceFeature as FixedLenSequenceFeature
from tensorflow.python.parsing.features import RaggedFeature as RaggedFeature
from tensorflow.python.parsing.features import SparseFeature as SparseFeature
from tensorflow.python.parsing.features import VarLenFeature as VarLenFeature
from tensorflow.python.parsing.messages import decode_proto as decode_proto
from tensorflow.python.parsing.messages import encode_proto as encode_proto
from tensorflow.python.serialization.tensor_bytes import parse_tensor as parse_tensor
from tensorflow.python.serialization.tensor_bytes import serialize_tensor as serialize_tensor
from tensorflow.python.sparse.conversion import deserialize_many_sparse as deserialize_many_sparse
from tensorflow.python.sparse.conversion import serialize_many_sparse as serialize_many_sparse
from tensorflow.python.sparse.conversion import serialize_sparse as serialize_sparse
