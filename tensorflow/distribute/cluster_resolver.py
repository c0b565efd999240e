"""What tells a process which workers there are, and which of them it is."""

from tensorflow.python.distribute.cluster_resolvers import ClusterResolver as ClusterResolver
from tensorflow.python.distribute.cluster_resolvers import (
    SimpleClusterResolver as SimpleClusterResolver,
)
from tensorflow.python.distribute.cluster_resolvers import (
    TFConfigClusterResolver as TFConfigClusterResolver,
)
