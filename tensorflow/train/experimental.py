"""`tf.train.experimental`."""

from tensorflow.python.checkpoint.object_state import PythonState as PythonState
from tensorflow.python.checkpoint.sharding import MaxShardSizePolicy as MaxShardSizePolicy
from tensorflow.python.checkpoint.sharding import ShardableTensor as ShardableTensor
from tensorflow.python.checkpoint.sharding import ShardByTaskPolicy as ShardByTaskPolicy
from tensorflow.python.checkpoint.sharding import ShardingCallback as ShardingCallback
