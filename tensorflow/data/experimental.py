"""Input pipelines: features whose names may change, and older forms of the methods."""

from tensorflow.python.data.base import AUTOTUNE as AUTOTUNE
from tensorflow.python.data.base import INFINITE_CARDINALITY as INFINITE_CARDINALITY
from tensorflow.python.data.base import UNKNOWN_CARDINALITY as UNKNOWN_CARDINALITY
from tensorflow.python.data.optional import Optional as Optional
from tensorflow.python.data.options import AutoShardPolicy as AutoShardPolicy
from tensorflow.python.data.options import AutotuneAlgorithm as AutotuneAlgorithm
from tensorflow.python.data.options import AutotuneOptions as AutotuneOptions
from tensorflow.python.data.options import DistributeOptions as DistributeOptions
from tensorflow.python.data.options import ExternalStatePolicy as ExternalStatePolicy
from tensorflow.python.data.options import OptimizationOptions as OptimizationOptions
from tensorflow.python.data.options import ThreadingOptions as ThreadingOptions
from tensorflow.python.data.tracing import enable_debug_mode as enable_debug_mode
