"""Every kind of object that an op may be given: resources, variants and functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf
from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw


def traced_body(body: Callable[..., Any], dtypes: Sequence[tf.DType], shape: Any = None) -> Any:
    """Returns `body` as the value of a function attribute."""
    tracer = _core.Tracer("body")
    with _core.TraceScope(tracer):
        return tracer.finish("body", body(*(tracer.add_input(dtype, shape) for dtype in dtypes)))


def _declaring(*dtypes: tf.DType) -> dict[str, Any]:
    return {"output_types": dtypes, "output_shapes": [None] * len(dtypes)}


def _variable(x: Any) -> Any:
    handle = raw.VarHandleOp(x.dtype, x.shape)
    raw.AssignVariableOp(handle, x)
    return handle


def _filled(table: Any, x: Any) -> Any:
    keys = tf.range(x.shape.num_elements(), dtype=tf.int64)
    raw.LookupTableImportV2(table, keys, raw.Reshape(x, [-1]))
    return table


def _dense_table(x: Any) -> Any:
    empty, deleted, key = tf.unstack(tf.constant([-1, -2, 0], tf.int64))
    table = raw.AnonymousMutableDenseHashTable(empty, deleted, x.dtype, x.shape, 4)
    raw.LookupTableInsertV2(table, key, x)
    return table


def _slices(x: Any) -> Any:
    return raw.TensorSliceDataset([x], [None])


def iterator_over(dataset: Any, dtypes: Sequence[tf.DType]) -> Any:
    """Returns the handle of a new iterator."""
    iterator = raw.AnonymousIteratorV3(dtypes)
    raw.MakeIterator(dataset, iterator)
    return iterator


def _mapped(body: str, x: Any) -> Any:
    function = traced_body(BODIES[body], [x.dtype])
    return raw.MapDataset(_slices(x), [], f=function, **_declaring(x.dtype))


def _open_writer(_: Any) -> Any:
    writer = raw.SummaryWriter()
    raw.CreateSummaryFileWriter(writer, "./events", 10, 1000, "")
    return writer


def _list(x: Any) -> Any:
    return raw.TensorListFromTensor(x, raw.Shape(x, out_type=tf.int64)[1:])


def _ragged(x: Any, batched: bool = False) -> Any:
    splits = tf.constant([0, 0, *x.shape[:1]], tf.int64)
    return raw.RaggedTensorToVariant([splits], x, batched)


# Each makes an object from a tensor, or refuses as an op does. No dataset is endless.
_RESOURCES: dict[str, Callable[[Any], Any]] = {
    "variable": _variable,
    "unset variable": lambda x: raw.VarHandleOp(x.dtype, None),
    "static table": lambda x: _filled(raw.AnonymousHashTable(tf.int64, x.dtype), x),
    "unset table": lambda x: raw.AnonymousHashTable(tf.int64, x.dtype),
    "mutable table": lambda x: _filled(raw.AnonymousMutableHashTable(tf.int64, x.dtype), x),
    "table of tensors": lambda x: raw.AnonymousMutableHashTableOfTensors(
        tf.int64, x.dtype, x.shape
    ),
    "dense table": _dense_table,
    "iterator": lambda x: iterator_over(_slices(x), [x.dtype]),
    "unset iterator": lambda x: raw.AnonymousIteratorV3([x.dtype]),
    "mutex": lambda _: raw.MutexV2(),
    "writer": _open_writer,
    "unset writer": lambda _: raw.SummaryWriter(),
    "null resource": lambda _: raw.DummySeedGenerator(),
}
_VARIANTS: dict[str, Callable[[Any], Any]] = {
    "list": _list,
    "unset list": lambda x: raw.TensorListReserve(-1, 3, x.dtype),
    "uneven list": lambda x: raw.TensorListPushBack(raw.TensorListFromTensor(x, -1), x),
    "optional": lambda x: raw.OptionalFromValue([x]),
    "empty optional": lambda _: raw.OptionalNone(),
    "dataset": _slices,
    "dataset of one": lambda x: raw.TensorDataset([x], [x.shape]),
    "dataset of pairs": lambda x: raw.TensorSliceDataset([x, x], [None, None]),
    "dataset of windows": lambda x: raw.WindowDataset(
        _slices(x), 2, 1, 1, False, **_declaring(tf.variant)
    ),
    "uneven dataset": lambda x: raw.ListDataset([x, x[:1], x[None]], **_declaring(x.dtype)),
    "mislabelled dataset": lambda x: raw.TakeDataset(_slices(x), 9, [tf.string] * 2, [[7], []]),
    "failing dataset": lambda x: _mapped("failure", x),
    "ragged": _ragged,
    "ragged rows": lambda x: _ragged(x, batched=True),
    "lock": lambda _: raw.MutexLock(raw.MutexV2()),
    "callback": lambda _: _core.callback_to_variant(list),
    "null variant": lambda _: raw.Empty(tf.constant([], tf.int32), tf.variant),
}
HANDLES = {kind: (tf.resource, make) for kind, make in _RESOURCES.items()}
HANDLES |= {kind: (tf.variant, make) for kind, make in _VARIANTS.items()}


def _flattened(datasets: Any) -> Any:
    same = traced_body(BODIES["same"], [tf.variant])
    return raw.FlatMapDataset(datasets, [], f=same, **_declaring(tf.int64))


# Each takes any number of tensors.
BODIES: dict[str, Callable[..., list[Any]]] = {
    "same": lambda *xs: list(xs),
    "nothing": lambda *_: [],
    "last": lambda *xs: list(xs[-1:]),
    "twice": lambda *xs: [*xs, *xs],
    "two": lambda *_: [tf.constant(2, tf.int64)],
    "lowest": lambda *_: [tf.constant(tf.int64.min, tf.int64)],
    "successors": lambda *xs: [x + raw.OnesLike(x) for x in xs],
    "wrapped": lambda *xs: [raw.ExpandDims(x, 0) for x in xs],
    "is small": lambda *xs: [raw.Cast(x, tf.float32) < 3 for x in xs[:1]],
    "failure": lambda *xs: [raw.Reshape(x, [7, 11]) for x in xs],
    "dataset": lambda *xs: [raw.TensorDataset(xs, [None] * len(xs))],
    "flattened": lambda *xs: list(map(_flattened, xs)),
}
