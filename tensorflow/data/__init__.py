"""Input pipelines."""

from tensorflow.data import experimental as experimental
from tensorflow.python.data.base import AUTOTUNE as AUTOTUNE
from tensorflow.python.data.base import INFINITE_CARDINALITY as INFINITE_CARDINALITY
from tensorflow.python.data.base import UNKNOWN_CARDINALITY as UNKNOWN_CARDINALITY
from tensorflow.python.data.dataset import Dataset as Dataset
from tensorflow.python.data.dataset import DatasetSpec as DatasetSpec
from tensorflow.python.data.iterator import Iterator as Iterator
from tensorflow.python.data.iterator import IteratorSpec as IteratorSpec
from tensorflow.python.data.iterator import NumpyIterator as NumpyIterator
from tensorflow.python.data.options import Options as Options
from tensorflow.python.data.options import ThreadingOptions as ThreadingOptions
from tensorflow.python.data.readers import FixedLengthRecordDataset as FixedLengthRecordDataset
from tensorflow.python.data.readers import TextLineDataset as TextLineDataset
from tensorflow.python.data.readers import TFRecordDataset as TFRecordDataset
