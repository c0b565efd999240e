"""Making and rearranging ragged tensors."""

from tensorflow.python.ragged.constants import constant as constant
from tensorflow.python.ragged.elementwise import map_flat_values as map_flat_values
from tensorflow.python.ragged.gathering import boolean_mask as boolean_mask
from tensorflow.python.ragged.gathering import stack_dynamic_partitions as stack_dynamic_partitions
from tensorflow.python.ragged.joining import stack as stack
from tensorflow.python.ragged.rows import cross as cross
from tensorflow.python.ragged.rows import cross_hashed as cross_hashed
from tensorflow.python.ragged.rows import range as range
from tensorflow.python.ragged.rows import row_splits_to_segment_ids as row_splits_to_segment_ids
from tensorflow.python.ragged.rows import segment_ids_to_row_splits as segment_ids_to_row_splits
