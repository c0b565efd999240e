"""What the general functions that accept sparse tensors do with them."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dispatch, dtypes, raw
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops import bin_ops, cast_ops, elementary_ops, shape_ops
from tensorflow.python.sparse.features import dense_bincount
from tensorflow.python.sparse.sparse_tensor import SparseTensor
from tensorflow.python.special import bessel

# These apply to the entries alone.
_UNARY = (
    elementary_ops.abs,
    elementary_ops.erf,
    elementary_ops.negative,
    elementary_ops.sign,
    elementary_ops.sqrt,
    elementary_ops.square,
    elementary_ops.tanh,
    bessel.bessel_i0e,
    bessel.bessel_i1e,
)


def _cast(x: Any, dtype: Any, name: str | None = None) -> Any:
    if not isinstance(x, SparseTensor):
        return NotImplemented
    return x.with_values(cast_ops.cast(x.values, dtype, name))


def _shape(input: Any, out_type: Any = None, name: str | None = None) -> Tensor:
    return cast_ops.cast(input.dense_shape, out_type or dtypes.int32, name)


def _size(input: Any, out_type: Any = None, name: str | None = None) -> Tensor:
    return cast_ops.cast(raw.Prod(input.dense_shape, 0), out_type or dtypes.int32, name)


def _rank(input: Any, name: str | None = None) -> Tensor:
    return raw.Size(input.dense_shape, name=name)


def _on_values(api: dispatch.Api) -> dispatch.Api:
    def handler(x: Any, name: str | None = None) -> Any:
        return x.with_values(api(x.values, name)) if isinstance(x, SparseTensor) else NotImplemented

    return handler


def register() -> None:
    """Attaches the handlers."""
    handlers: dict[dispatch.Api, dispatch.Api] = {
        cast_ops.cast: _cast,
        shape_ops.shape: _shape,
        shape_ops.size: _size,
        shape_ops.rank: _rank,
        bin_ops.bincount: dense_bincount,
        **{api: _on_values(api) for api in _UNARY},
    }
    for api, handler in handlers.items():
        dispatch.register(api, SparseTensor, handler)
