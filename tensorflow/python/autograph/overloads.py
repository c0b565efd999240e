"""Built-in functions as converted code sees them: they accept symbolic tensors too.

An object can take over a built-in while it is traced, as a dataset does `zip`, by having a method
`_autograph_<name>`. That receives the call's other arguments.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any

import tensorflow as tf
from tensorflow.python.autograph.operators import is_staged
from tensorflow.python.framework import context, dtypes, raw
from tensorflow.python.framework.conversion import convert_matching, convert_to_tensor
from tensorflow.python.framework.tensor import Tensor


def _len(value: Any) -> Any:
    tensor = convert_to_tensor(value)
    if tensor.ndim == 0:
        raise ValueError(f"len requires a tensor of rank 1 or more, but got {tensor!r}.")
    known = tensor.shape[0] if tensor.ndim else None
    return raw.Shape(tensor)[0] if known is None else known


def _range(*arguments: Any) -> Tensor:
    if len(arguments) > 3:
        raise TypeError(f"range expected at most 3 arguments, got {len(arguments)}")
    bounds = (0, *arguments) if len(arguments) == 1 else arguments
    start, stop, step = convert_matching(*(*bounds, 1)[:3])
    # Where Python's range is empty, the op would refuse its arguments.
    stop = raw.SelectV2(step > 0, raw.Maximum(start, stop), raw.Minimum(start, stop))
    return raw.Range(start, stop, step)


def _number(dtype: dtypes.DType, value: Any, base: int = 10) -> Tensor:
    if base != 10:
        raise NotImplementedError(f"int of a tensor is not supported in base {base}.")
    tensor = convert_to_tensor(value)
    if tensor.dtype == dtypes.string:
        return raw.StringToNumber(tensor, out_type=dtype)
    return raw.Cast(tensor, DstT=dtype)


def _extreme(pairwise: str, reduction: str, *values: Any, **options: Any) -> Tensor:
    if options:
        raise ValueError(f"min and max of tensors do not support the arguments {list(options)}.")
    if len(values) == 1:
        return getattr(raw, reduction)(values[0], 0)
    return functools.reduce(getattr(raw, pairwise), convert_matching(*values))


def _sorted(values: Any, key: Any = None, reverse: bool = False) -> Tensor:
    tensor = convert_to_tensor(values)
    keys = tensor if key is None else tf.stack([key(row) for row in tf.unstack(tensor)])
    if keys.ndim not in (1, None):
        raise ValueError(f"sorted needs one number for each element, but got shape {keys.shape}.")
    direction = "DESCENDING" if reverse else "ASCENDING"
    return tf.gather(tensor, tf.argsort(keys, direction=direction, stable=True))


def _print(*values: Any, sep: str = " ", end: str = "\n", file: Any = None, flush: Any = 0) -> None:
    tf.print(*values, sep=sep, end=end, output_stream=file or sys.stdout)


def _overload(builtin: Any, on_tensors: Any = None, subject: int = 0) -> Callable[..., Any]:
    method = f"_autograph_{builtin.__name__}"

    def overload(*args: Any, **kwargs: Any) -> Any:
        owner = args[subject] if len(args) > subject else None
        if hasattr(type(owner), method) and not context.executing_eagerly():
            return getattr(owner, method)(*args[:subject], *args[subject + 1 :], **kwargs)
        if on_tensors and any(map(is_staged, args)):
            return on_tensors(*args, **kwargs)
        return builtin(*args, **kwargs)

    return overload


OVERLOADS: dict[Any, Callable[..., Any]] = {
    len: _overload(len, _len),
    range: _overload(range, _range),
    int: _overload(int, functools.partial(_number, dtypes.int32)),
    float: _overload(float, functools.partial(_number, dtypes.float32)),
    min: _overload(min, functools.partial(_extreme, "Minimum", "Min")),
    max: _overload(max, functools.partial(_extreme, "Maximum", "Max")),
    sorted: _overload(sorted, _sorted),
    **{builtin: _overload(builtin) for builtin in (abs, all, any, enumerate, next, zip)},
    **{builtin: _overload(builtin, subject=1) for builtin in (filter, map)},
}
# Unless it is asked for, `print` runs while tracing.
STAGED_PRINT: dict[Any, Callable[..., Any]] = {print: _overload(print, _print)}
