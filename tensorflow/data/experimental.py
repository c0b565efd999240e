"""Input pipelines: features whose names may change, and older forms of the methods."""

from tensorflow.python.data.base import AUTOTUNE as AUTOTUNE
from tensorflow.python.data.base import INFINITE_CARDINALITY as INFINITE_CARDINALITY
from tensorflow.python.data.base import UNKNOWN_CARDINALITY as UNKNOWN_CARDINALITY
from tensorflow.python.data.experimental.csv_files import CsvDataset as CsvDataset
from tensorflow.python.data.experimental.csv_files import make_csv_dataset as make_csv_dataset
from tensorflow.python.data.experimental.examples import (
    make_batched_features_dataset as make_batched_features_dataset,
)
from tensorflow.python.data.experimental.examples import (
    parse_example_dataset as parse_example_dataset,
)
from tensorflow.python.data.experimental.older_forms import Counter as Counter
from tensorflow.python.data.experimental.older_forms import RandomDataset as RandomDataset
from tensorflow.python.data.experimental.older_forms import (
    bucket_by_sequence_length as bucket_by_sequence_length,
)
from tensorflow.python.data.experimental.older_forms import cardinality as cardinality
from tensorflow.python.data.experimental.older_forms import (
    choose_from_datasets as choose_from_datasets,
)
from tensorflow.python.data.experimental.older_forms import (
    dense_to_ragged_batch as dense_to_ragged_batch,
)
from tensorflow.python.data.experimental.older_forms import (
    dense_to_sparse_batch as dense_to_sparse_batch,
)
from tensorflow.python.data.experimental.older_forms import enumerate_dataset as enumerate_dataset
from tensorflow.python.data.experimental.older_forms import (
    get_next_as_optional as get_next_as_optional,
)
from tensorflow.python.data.experimental.older_forms import get_single_element as get_single_element
from tensorflow.python.data.experimental.older_forms import group_by_window as group_by_window
from tensorflow.python.data.experimental.older_forms import ignore_errors as ignore_errors
from tensorflow.python.data.experimental.older_forms import load as load
from tensorflow.python.data.experimental.older_forms import map_and_batch as map_and_batch
from tensorflow.python.data.experimental.older_forms import (
    parallel_interleave as parallel_interleave,
)
from tensorflow.python.data.experimental.older_forms import rejection_resample as rejection_resample
from tensorflow.python.data.experimental.older_forms import (
    sample_from_datasets as sample_from_datasets,
)
from tensorflow.python.data.experimental.older_forms import save as save
from tensorflow.python.data.experimental.older_forms import scan as scan
from tensorflow.python.data.experimental.older_forms import shuffle_and_repeat as shuffle_and_repeat
from tensorflow.python.data.experimental.older_forms import snapshot as snapshot
from tensorflow.python.data.experimental.older_forms import take_while as take_while
from tensorflow.python.data.experimental.older_forms import unbatch as unbatch
from tensorflow.python.data.experimental.older_forms import unique as unique
from tensorflow.python.data.experimental.stages import SHARD_HINT as SHARD_HINT
from tensorflow.python.data.experimental.stages import Reducer as Reducer
from tensorflow.python.data.experimental.stages import TFRecordWriter as TFRecordWriter
from tensorflow.python.data.experimental.stages import assert_cardinality as assert_cardinality
from tensorflow.python.data.experimental.stages import at as at
from tensorflow.python.data.experimental.stages import copy_to_device as copy_to_device
from tensorflow.python.data.experimental.stages import from_list as from_list
from tensorflow.python.data.experimental.stages import from_variant as from_variant
from tensorflow.python.data.experimental.stages import get_structure as get_structure
from tensorflow.python.data.experimental.stages import group_by_reducer as group_by_reducer
from tensorflow.python.data.experimental.stages import pad_to_cardinality as pad_to_cardinality
from tensorflow.python.data.experimental.stages import prefetch_to_device as prefetch_to_device
from tensorflow.python.data.experimental.stages import to_variant as to_variant
from tensorflow.python.data.experimental.tables import DatasetInitializer as DatasetInitializer
from tensorflow.python.data.experimental.tables import (
    index_table_from_dataset as index_table_from_dataset,
)
from tensorflow.python.data.experimental.tables import table_from_dataset as table_from_dataset
from tensorflow.python.data.optional import Optional as Optional
from tensorflow.python.data.options import AutoShardPolicy as AutoShardPolicy
from tensorflow.python.data.options import AutotuneAlgorithm as AutotuneAlgorithm
from tensorflow.python.data.options import AutotuneOptions as AutotuneOptions
from tensorflow.python.data.options import DistributeOptions as DistributeOptions
from tensorflow.python.data.options import ExternalStatePolicy as ExternalStatePolicy
from tensorflow.python.data.options import OptimizationOptions as OptimizationOptions
from tensorflow.python.data.options import ThreadingOptions as ThreadingOptions
from tensorflow.python.data.tracing import enable_debug_mode as enable_debug_mode
