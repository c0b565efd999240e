"""Running the steps of a program on replicas."""

from tensorflow.distribute import cluster_resolver as cluster_resolver
from tensorflow.distribute import experimental as experimental
from tensorflow.python.distribute.cross_device_ops import CrossDeviceOps as CrossDeviceOps
from tensorflow.python.distribute.cross_device_ops import (
    HierarchicalCopyAllReduce as HierarchicalCopyAllReduce,
)
from tensorflow.python.distribute.cross_device_ops import NcclAllReduce as NcclAllReduce
from tensorflow.python.distribute.cross_device_ops import (
    ReductionToOneDevice as ReductionToOneDevice,
)
from tensorflow.python.distribute.extended import StrategyExtended as StrategyExtended
from tensorflow.python.distribute.inputs.datasets import DistributedDataset as DistributedDataset
from tensorflow.python.distribute.inputs.datasets import DistributedIterator as DistributedIterator
from tensorflow.python.distribute.mirrored import MirroredStrategy as MirroredStrategy
from tensorflow.python.distribute.one_device import OneDeviceStrategy as OneDeviceStrategy
from tensorflow.python.distribute.options import InputContext as InputContext
from tensorflow.python.distribute.options import InputOptions as InputOptions
from tensorflow.python.distribute.options import InputReplicationMode as InputReplicationMode
from tensorflow.python.distribute.options import ReduceOp as ReduceOp
from tensorflow.python.distribute.options import RunOptions as RunOptions
from tensorflow.python.distribute.replicas import ReplicaContext as ReplicaContext
from tensorflow.python.distribute.scopes import (
    experimental_set_strategy as experimental_set_strategy,
)
from tensorflow.python.distribute.scopes import get_replica_context as get_replica_context
from tensorflow.python.distribute.scopes import get_strategy as get_strategy
from tensorflow.python.distribute.scopes import has_strategy as has_strategy
from tensorflow.python.distribute.scopes import in_cross_replica_context as in_cross_replica_context
from tensorflow.python.distribute.strategy import Strategy as Strategy
from tensorflow.python.distribute.unsupported import TPUStrategy as TPUStrategy
from tensorflow.python.distribute.values import DistributedValues as DistributedValues
from tensorflow.python.distribute.workers.multi_worker import (
    MultiWorkerMirroredStrategy as MultiWorkerMirroredStrategy,
)
