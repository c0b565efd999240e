"""`tf.vectorized_map`."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.debugging.logs import get_logger
from tensorflow.python.framework import dtypes, errors, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.indexed_slices import IndexedSlices
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.structure import nest


def _dense(result: Any) -> Any:
    return _core.densify(result) if isinstance(result, IndexedSlices) else result


def map_examples(
    function: Callable[..., Any],
    batches: Sequence[Tensor],
    batch_size: Any,
    vectorizes: bool = True,
) -> tuple[Any, list[str]]:
    """Traces `function` on one row of each of `batches`, and stacks its results for all rows.

    Also returns the names of the ops that ran in a loop because they have no batching rule.
    """
    tracer = _core.Tracer("loop_body")
    with _core.TraceScope(tracer):
        examples = [tracer.add_input(x.dtype, x.shape[1:], "example") for x in batches]
        results = nest.map_structure(_dense, function(*examples))
        flat = nest.flatten(results, expand_composites=True)
        body = tracer.finish("loop_body", [convert_to_tensor(y) for y in flat if y is not None])
    inputs = [*batches, *(outer for outer, _ in tracer.captures)]
    count = convert_to_tensor(batch_size, dtypes.int64)
    stacked, unruled = _core.map_function(body, inputs, len(batches), count, vectorizes)
    supply = iter(stacked)
    flat = [None if y is None else next(supply) for y in flat]
    return nest.pack_sequence_as(results, flat, expand_composites=True), unruled


def _broadcast_rows(batches: list[Tensor]) -> tuple[list[Tensor], Any]:
    """Repeats the tensors that have a single row, and returns the number of rows too."""
    shapes = [x.shape for x in batches]
    if not batches or any(shape.rank == 0 for shape in shapes):
        raise ValueError(f"`elems` must be tensors with a first axis, but has the shapes {shapes}.")
    known = {shape[0] for shape in shapes} - {None, 1}
    if len(known) > 1:
        raise errors.InvalidArgumentError(
            None,
            None,
            f"The first axes of `elems` must be equal or 1, but the shapes are {shapes}.",
        )

    def sizes(x: Tensor) -> Tensor:
        return raw.Shape(x, out_type=dtypes.int64)

    rows = functools.reduce(raw.BroadcastArgs, [sizes(x)[:1] for x in batches])
    count = known.pop() if known else None
    if len(batches) > 1:
        batches = [
            x
            if count is not None and x.shape[0] == count
            else raw.BroadcastTo(x, raw.ConcatV2([rows, sizes(x)[1:]], 0))
            for x in batches
        ]
    return batches, rows[0] if count is None else count


def vectorized_map(
    fn: Callable[[Any], Any], elems: Any, fallback_to_while_loop: bool = True, warn: bool = True
) -> Any:
    """Like `tf.map_fn`, but runs each op of `fn` once for all rows of `elems`.

    `elems` is a structure of tensors whose first axes are equal or 1. An op that cannot be batched
    runs in a loop, which is logged if `warn` and an error without `fallback_to_while_loop`. Ops
    with effects, and control flow that differs between rows, always loop, silently.
    """
    from tensorflow.python.autograph.api import convert

    if any(
        hasattr(leaf, "row_splits") or hasattr(leaf, "dense_shape") for leaf in nest.flatten(elems)
    ):
        # The rows of their components are not their own rows.
        raise NotImplementedError("tf.vectorized_map takes no ragged or sparse input: use map_fn.")
    flat = nest.flatten(elems, expand_composites=True)
    batches, count = _broadcast_rows([convert_to_tensor(x) for x in flat])

    def on_example(*example: Tensor) -> Any:
        return convert(fn)(nest.pack_sequence_as(elems, example, expand_composites=True))

    results, unruled = map_examples(on_example, batches, count)
    names = ", ".join(dict.fromkeys(unruled))
    if names and not fallback_to_while_loop:
        raise ValueError(
            f"tf.vectorized_map has no batching rule for {names}. Pass "
            "fallback_to_while_loop=True to run such ops in a loop."
        )
    if names and warn:
        get_logger().warning(
            "tf.vectorized_map runs %s in a loop, for want of a batching rule.", names
        )
    return results
