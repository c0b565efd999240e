"""The tensors that stand for values while a function is traced."""

from __future__ import annotations

from typing import Any, NoReturn

from tensorflow.python.bindings import _core
from tensorflow.python.framework.errors import OperatorNotAllowedInGraphError
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tracers import TOP_LEVEL


def _refuse(action: str) -> NoReturn:
    from tensorflow.python.autograph.api import explain_unconverted

    raise OperatorNotAllowedInGraphError(
        f"{action} is not allowed: it has no value until the graph runs. {explain_unconverted()}"
    )


def _no_value(tensor: SymbolicTensor, wanted: str, advice: str) -> str:
    return (
        f"The symbolic tensor `{tensor.name}` cannot give {wanted}: it has no value until the "
        f"graph runs. {advice} To debug with values, call tf.config.run_functions_eagerly(True)."
    )


def _is_top_level(tensor: Tensor) -> bool:
    return _core.locate(tensor)[0].name == TOP_LEVEL


class SymbolicTensor(Tensor):
    """An output of a node in a graph. It has a dtype and a partial shape, but no data."""

    __slots__ = ()

    @property
    def name(self) -> str:
        """The node's name and the output's number, as "add:0"."""
        return _core.output_name(self)

    @property
    def op(self) -> Any:
        """The Operation that gives it."""
        from tensorflow.python.graph.operation import operation_at

        return operation_at(*_core.locate(self)[:2])

    @property
    def graph(self) -> Any:
        """The Graph that holds it."""
        return self.op.graph

    @property
    def value_index(self) -> int:
        """Its place among its operation's outputs."""
        return _core.locate(self)[2]

    @property
    def device(self) -> str:
        """The device that its operation asks for, or the empty string."""
        return self.op.device

    def consumers(self) -> list[Any]:
        """Returns the operations that take it, once for each use."""
        from tensorflow.python.graph.operation import operation_at

        native_graph = _core.locate(self)[0]
        return [operation_at(native_graph, index) for index in _core.consumers(self)]

    def eval(self, feed_dict: Any = None, session: Any = None) -> Any:
        """Computes it in `session`, or else in the default one."""
        from tensorflow.python.graph.session import run_in_default_session

        return run_in_default_session(self, feed_dict, session)

    # Outside functions, tensors are keys of a `feed_dict` and are compared by identity.

    def __hash__(self) -> int:
        return hash(self._id) if _is_top_level(self) else super().__hash__()

    def __eq__(self, other: object) -> Any:
        if isinstance(other, SymbolicTensor) and _is_top_level(self) and _is_top_level(other):
            return self._id == other._id
        return super().__eq__(other)

    def __ne__(self, other: object) -> Any:
        if isinstance(other, SymbolicTensor) and _is_top_level(self) and _is_top_level(other):
            return self._id != other._id
        return super().__ne__(other)

    def __bool__(self) -> NoReturn:  # noqa: PLE0304
        _refuse("Using a symbolic `tf.Tensor` as a Python `bool`")

    def __iter__(self) -> NoReturn:
        _refuse("Iterating over a symbolic `tf.Tensor`")

    @property
    def numpy(self) -> NoReturn:
        """Is missing, as `hasattr` sees it."""
        advice = "Return it from the function first, or use tf.print or tf.numpy_function."
        raise AttributeError(
            f"'SymbolicTensor' object has no attribute 'numpy'. {_no_value(self, 'data', advice)}"
        )

    def __index__(self) -> NoReturn:
        advice = "Index a tensor or a tf.TensorArray rather than a list, and count with tf.range."
        raise TypeError(_no_value(self, "a Python index", advice))

    def _number(self) -> Any:
        """Libraries call `int(x)` once `tf.get_static_value(x)` has a value, so that must work."""
        known = _core.constant_value(self)
        if known is None:
            advice = "Convert it with tf.cast, and compute with tf.math."
            raise TypeError(_no_value(self, "a Python number", advice))
        return known

    def __int__(self) -> int:
        return int(self._number())

    def __float__(self) -> float:
        return float(self._number())

    def __complex__(self) -> complex:
        return complex(self._number())

    def __format__(self, format_spec: str) -> str:
        if format_spec:
            raise TypeError(_no_value(self, "a number to format", "Show it with tf.print."))
        return str(self)

    def __len__(self) -> NoReturn:
        raise TypeError(
            f"len is not well defined for a symbolic Tensor ({self.name}). "
            "Use `x.shape[0]` or `tf.shape(x)[0]`."
        )

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NoReturn:
        raise NotImplementedError(
            f"Cannot convert a symbolic tf.Tensor ({self.name}) to a numpy array. "
            "Use TensorFlow's functions on it, or call NumPy through tf.numpy_function."
        )

    def __repr__(self) -> str:
        return f"<tf.Tensor '{self.name}' shape={self.shape} dtype={self.dtype.name}>"

    def __str__(self) -> str:
        shape = "" if self.ndim is None else f", shape={self.shape}"
        return f'Tensor("{self.name}"{shape}, dtype={self.dtype.name})'


def is_symbolic_tensor(tensor: Any) -> bool:
    """Whether `tensor` is a tensor of a graph."""
    return isinstance(tensor, SymbolicTensor)
