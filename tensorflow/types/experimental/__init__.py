"""The classes of traced functions, and the protocol by which objects describe themselves."""

from tensorflow.python.framework.tensor import TensorLike as TensorLike
from tensorflow.python.framework.trace_type import (
    SupportsTracingProtocol as SupportsTracingProtocol,
)
from tensorflow.python.framework.trace_type import TraceType as TraceType
from tensorflow.python.function.concrete_function import AtomicFunction as AtomicFunction
from tensorflow.python.function.concrete_function import ConcreteFunction as ConcreteFunction
from tensorflow.python.function.function import Function as _Function
from tensorflow.python.function.function_type import Callable as Callable
from tensorflow.python.function.function_type import FunctionType as FunctionType
from tensorflow.types.experimental import distributed as distributed

GenericFunction = PolymorphicFunction = _Function
