"""`tf.compat.v2`: the same names as `tf`."""

import functools as _functools

from tensorflow.python.graph.default_graph import enable_eager_execution as _enable_eager_execution
from tensorflow.python.interoperability.module_aliases import alias_submodules as _alias_submodules

_root = _alias_submodules(__name__, "tensorflow")
__getattr__, __dir__ = _functools.partial(getattr, _root), _root.__dir__
enable_v2_behavior = _enable_eager_execution
