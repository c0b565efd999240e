"""Features whose names may change."""

from tensorflow.experimental import dlpack as dlpack
from tensorflow.python.ragged.row_partition import RowPartition as RowPartition
