"""Sets that lie along the last axis of dense or sparse tensors."""

from tensorflow.python.sparse.sets import difference as difference
from tensorflow.python.sparse.sets import intersection as intersection
from tensorflow.python.sparse.sets import size as size
from tensorflow.python.sparse.sets import union as union
