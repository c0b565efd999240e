"""The classes of traced functions, and the protocol by which objects describe themselves."""

from tensorflow.python.framework.tensor import TensorLike as TensorLike
from tensorflow.python.function.concrete_function import ConcreteFunction as ConcreteFunction
from tensorflow.python.function.function import Function as _Function
from tensorflow.python.function.trace_types import TraceType as TraceType

GenericFunction = PolymorphicFunction = _Function
