"""The spellings in `tf.compat.v1` that Keras uses."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor_shape import as_shape
from tensorflow.python.graph.default_graph import placeholder, placeholder_with_default
from tensorflow.python.sparse import layout
from tensorflow.python.sparse.sparse_tensor import SparseTensor, from_parts


def sparse_placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> SparseTensor:
    """Returns a sparse tensor whose parts are placeholders. A whole `shape` need not be fed."""
    known = as_shape(shape if shape is None else [None if size == -1 else size for size in shape])
    names = [name and f"{name}/{part}" for part in ("indices", "values", "shape")]
    if known.is_fully_defined():
        default = convert_to_tensor(known.as_list(), dtypes.int64)
        sizes = placeholder_with_default(default, [known.rank], names[2])
    else:
        sizes = placeholder(dtypes.int64, [known.rank], names[2])
    indices = placeholder(dtypes.int64, [None, known.rank], names[0])
    return from_parts((indices, placeholder(dtype, [None], names[1]), sizes), known)


def sparse_concat(
    axis: int,
    sp_inputs: Sequence[SparseTensor],
    name: str | None = None,
    expand_nonconcat_dim: bool = False,
    concat_dim: int | None = None,
    expand_nonconcat_dims: bool | None = None,
) -> SparseTensor:
    """`tf.sparse.concat`, with the older names of its arguments too."""
    if axis is not None and concat_dim is not None:
        raise ValueError("Give `axis` or `concat_dim`, not both.")
    expands = bool(expand_nonconcat_dim or expand_nonconcat_dims)
    return layout.concat(axis if concat_dim is None else concat_dim, sp_inputs, expands, name)
