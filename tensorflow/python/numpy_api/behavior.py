"""Making tensors act as NumPy's arrays do."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.conversion import convert_to_tensor, is_tensor
from tensorflow.python.framework.operators import Operand
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.numpy_api import arithmetic, products, reductions, shapes, subscripts
from tensorflow.python.numpy_api.promotion import Settings, asarray, promote
from tensorflow.python.variables.variable import Variable

_MODES = ("off", "legacy", "safe", "all")
_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor")
_COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")
_PLAIN_DATA = (int, float, complex, list, tuple, np.ndarray, np.generic)


def _promoting(native: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def operate(self: Any, other: Any) -> Any:
        is_dense = is_tensor(other) and not isinstance(other, CompositeTensor)
        if Settings.conversion_mode == "off" or not (is_dense or isinstance(other, _PLAIN_DATA)):
            return native(self, other)
        return native(*promote(self, other))

    return operate


def _subscripting(native: Callable[[Any, Any], Tensor]) -> Callable[[Any, Any], Tensor]:
    def subscript(self: Any, key: Any) -> Tensor:
        if subscripts.is_basic(key):
            return native(self, key)
        return subscripts.getitem(convert_to_tensor(self), key)

    return subscript


def _reshape(self: Tensor, *newshape: Any, order: str = "C") -> Tensor:
    return shapes.reshape(self, newshape[0] if len(newshape) == 1 else newshape, order)


def _transpose(self: Tensor, *order: Any, axes: Any = None) -> Tensor:
    return shapes.transpose(self, order[0] if len(order) == 1 else order or axes)


def _tolist(self: Tensor) -> Any:
    if not hasattr(self, "numpy"):
        raise ValueError("A symbolic tensor has no values to put in a list.")
    return np.asarray(self).tolist()


_MEMBERS: dict[str, Any] = {
    "T": property(shapes.transpose),
    "data": property(lambda self: self),
    "size": property(lambda self: self.shape.num_elements()),
    "__pos__": arithmetic.positive,
    "astype": asarray,
    "clip": arithmetic.clip,
    "flatten": shapes.flatten,
    "max": reductions.amax,
    "mean": reductions.mean,
    "min": reductions.amin,
    "ravel": shapes.ravel,
    "reshape": _reshape,
    "tolist": _tolist,
    "transpose": _transpose,
}


def _patch_classes() -> None:
    """Replaces the native operators. Until then, they cost nothing extra."""
    reflected = (f"r{name}" for name in _ARITHMETIC)
    for name in (*_ARITHMETIC, *reflected, *_COMPARISONS):
        setattr(Operand, f"__{name}__", _promoting(getattr(Operand, f"__{name}__")))
    patches: list[tuple[type, str, Any]] = [
        (Operand, "__matmul__", products.matmul),
        (Operand, "__rmatmul__", lambda self, other: products.matmul(other, self)),
        *((cls, "__getitem__", _subscripting(cls.__getitem__)) for cls in (Tensor, Variable)),
        *((Tensor, name, member) for name, member in _MEMBERS.items()),
    ]
    for cls, name, member in patches:
        setattr(cls, name, member)


def experimental_enable_numpy_behavior(
    prefer_float32: bool = False, dtype_conversion_mode: str = "legacy"
) -> None:
    """Gives tensors NumPy's indexing, type promotion, and methods such as `T` and `reshape`.

    Args:
        prefer_float32: Whether Python's floats become float32 rather than float64.
        dtype_conversion_mode: How operators promote: "legacy" as NumPy does, "all" by a lattice
            that avoids widening, "safe" likewise but refusing to lose precision, "off" not at all.
    """
    if dtype_conversion_mode not in _MODES:
        raise ValueError(
            f"dtype_conversion_mode must be one of {_MODES}, but is {dtype_conversion_mode!r}."
        )
    if "astype" not in vars(Tensor):
        _patch_classes()
    Settings.prefers_float32 = prefer_float32
    Settings.conversion_mode = dtype_conversion_mode
