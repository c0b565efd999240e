"""The tensors that stand for values while a function is traced."""

from __future__ import annotations

from typing import Any, NoReturn

from tensorflow.python.bindings import _core
from tensorflow.python.framework.errors import OperatorNotAllowedInGraphError
from tensorflow.python.framework.tensor import Tensor


def _refuse(action: str) -> NoReturn:
    from tensorflow.python.autograph.api import explain_unconverted

    raise OperatorNotAllowedInGraphError(
        f"{action} is not allowed: it has no value until the graph runs. {explain_unconverted()}"
    )


class SymbolicTensor(Tensor):
    """An output of a node in a graph. It has a dtype and a partial shape, but no data."""

    __slots__ = ()

    @property
    def name(self) -> str:
        """The node's name and the output's number, as "add:0"."""
        return _core.output_name(self)

    def __bool__(self) -> NoReturn:  # noqa: PLE0304
        _refuse("Using a symbolic `tf.Tensor` as a Python `bool`")

    def __iter__(self) -> NoReturn:
        _refuse("Iterating over a symbolic `tf.Tensor`")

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
