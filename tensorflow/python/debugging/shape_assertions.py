"""Checks of shapes: a ValueError for what static shapes show, and Assert ops for the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from tensorflow.python.debugging.assertions import require_all
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.name_scope import name_scope
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.graph.dependencies import control_dependencies, group


def prefix(message: Any) -> str:
    """Returns the user's message as the start of an error's."""
    return f"{message}.  " if message else ""


def _label(x: Any) -> str:
    return f"Tensor {x.name}" if hasattr(x, "name") else "Tensor"


def _check_rank(
    x: Any, ranks: Iterable[Any], fits: Callable[..., Any], words: str, message: Any, name: Any
) -> Any:
    """`fits(actual, rank)`, for numbers and tensors alike, must hold for one of `ranks`."""
    with name_scope(name or "assert_rank"):
        x = x if hasattr(x, "dense_shape") else convert_to_tensor(x)
        ranks = [convert_to_tensor(rank) for rank in ranks]
        for rank in ranks:
            if rank.ndim:
                raise ValueError(f"Rank must be a scalar, but has shape {rank.shape}.")
            if rank.dtype != dtypes.int32:
                raise TypeError(f"Rank must be of type int32, not {rank.dtype.name}.")
        known = [get_static_value(rank) for rank in ranks]
        rule = f"{prefix(message)}{_label(x)} must have rank {words}"
        if x.shape.rank is None or any(rank is None for rank in known):
            actual = raw.Rank(x)
            holds = raw.Any(raw.Pack([fits(actual, rank) for rank in ranks]), 0)
            return require_all(holds, [rule, *ranks, "Received shape: ", raw.Shape(x)])
        if not any(fits(x.shape.rank, rank) for rank in known):
            wanted = tuple(map(int, known)) if words == "in " else known[0]
            raise ValueError(f"{rule}{wanted}.  Received rank {x.shape.rank}, shape {x.shape}")
        return raw.NoOp()


def _same(a: Any, b: Any) -> Any:
    return raw.Equal(a, b) if isinstance(a, Tensor) else a == b


def assert_rank(x: Any, rank: Any, message: Any = None, name: str | None = None) -> Any:
    """Asserts that `x` has `rank` axes."""
    return _check_rank(x, [rank], _same, "", message, name)


def assert_rank_at_least(x: Any, rank: Any, message: Any = None, name: str | None = None) -> Any:
    """Asserts that `x` has `rank` axes or more."""
    return _check_rank(x, [rank], lambda a, b: a >= b, "at least ", message, name)


def assert_rank_in(x: Any, ranks: Any, message: Any = None, name: str | None = None) -> Any:
    """Asserts that the rank of `x` is one of `ranks`."""
    return _check_rank(x, ranks, _same, "in ", message, name)


def assert_scalar(tensor: Any, message: Any = None, name: str | None = None) -> None:
    """Raises a ValueError unless `tensor` is statically known to be a scalar."""
    tensor = convert_to_tensor(tensor, name=name)
    if tensor.ndim != 0:
        raise ValueError(f"{prefix(message)}Expected scalar shape, saw shape: {tensor.shape}.")


def _parse(x: Tensor, spec: Any) -> tuple[list[Any], bool]:
    """Returns the sizes of the last axes, and whether others may come before them."""
    if not isinstance(spec, Iterable):
        raise ValueError(f"The shape specified for {_label(x)} must be iterable, not {spec!r}.")
    sizes = list(spec)
    is_open = [size is ... or (isinstance(size, str) and size == "*") for size in sizes]
    if any(is_open[1:]):
        raise ValueError(f"In the shape {spec}, `...` or `*` is only allowed as the first entry.")
    return sizes[any(is_open) :], any(is_open)


def _as_number(size: Any) -> Any:
    """Returns the size that an entry spells out, or None if it is a symbol."""
    if isinstance(size, Tensor):
        known = get_static_value(size)
        return raw.Cast(size, DstT=dtypes.int32) if known is None else int(known)
    try:
        return int(size)
    except (TypeError, ValueError):
        return None


def _require_axes(x: Tensor, count: int, is_open: bool, message: Any) -> Any:
    """A scalar and a vector of one element pass for each other."""
    if is_open:
        return assert_rank_at_least(x, count if count > 1 else 0, message)
    return assert_rank(x, count, message) if count > 1 else assert_rank_in(x, (0, 1), message)


def _size_from_end(x: Tensor, axis: int) -> Any:
    known = None if x.ndim is None else (1, *x.shape)[axis]
    return raw.ConcatV2([[1], raw.Shape(x)], 0)[axis] if known is None else known


def assert_shapes(
    shapes: Any,
    data: Any = None,
    summarize: int | None = None,
    message: Any = None,
    name: str | None = None,
) -> Any:
    """Asserts shapes and how they relate, given pairs such as `(x, ("N", 3))`.

    An entry is a size, a symbol that stands for one size everywhere, or None or "." for any size.
    A first entry of `...` or "*" stands for any number of axes. `data` replaces the error's text.
    """
    checks = []
    # For each symbol: its size, and where that was seen.
    symbols: dict[Any, tuple[Any, str]] = {}
    with name_scope(name or "assert_shapes"):
        for x, spec in shapes.items() if isinstance(shapes, dict) else shapes:
            if spec is None:
                continue
            x = convert_to_tensor(x)
            sizes, is_open = _parse(x, spec)
            checks.append(_require_axes(x, len(sizes), is_open, message))
            sizes = sizes or ([] if is_open else [1])
            for axis, size in enumerate(sizes, -len(sizes)):
                if size is None or (isinstance(size, str) and size == "."):
                    continue
                with control_dependencies(checks[-1:]):
                    actual = _size_from_end(x, axis)
                place = f"{_label(x)} dimension {axis if is_open else axis + len(sizes)}"
                wanted, source = _as_number(size), "explicitly"
                if wanted is None:
                    wanted, source = symbols.setdefault(size, (actual, f"by {place}"))
                rule = f"{prefix(message)}Specified {source}.  {place} must have size"
                if wanted is actual:
                    continue
                if isinstance(actual, Tensor) or isinstance(wanted, Tensor):
                    shown = data or [rule, wanted, "Received shape: ", raw.Shape(x)]
                    checks.append(require_all(raw.Equal(actual, wanted), shown, summarize))
                elif actual != wanted:
                    raise ValueError(f"{rule} {wanted}.  Received size {actual}, shape {x.shape}")
        return group(checks)
