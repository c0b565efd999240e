"""Getting the values of tensors, whether they are eager or in a graph."""

from __future__ import annotations

import collections
from typing import Any

import numpy as np

import tensorflow as tf
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.graph.session import Session, get_default_session
from tensorflow.python.sparse.sparse_tensor import SparseTensorValue

SlicesValue = collections.namedtuple("SlicesValue", ["values", "indices", "dense_shape"])


class RaggedValue:
    """The arrays of a ragged tensor."""

    def __init__(self, values: Any, row_splits: np.ndarray) -> None:
        self.values, self.row_splits = values, row_splits

    def to_list(self) -> list[Any]:
        """Returns nested lists."""
        items = as_lists(self.values)
        return [items[start:stop] for start, stop in zip(self.row_splits, self.row_splits[1:])]


def as_lists(value: Any) -> Any:
    """Nested lists of the elements of an evaluated value, which may be ragged."""
    if isinstance(value, RaggedValue):
        return value.to_list()
    if isinstance(value, (list, tuple)):
        return [as_lists(item) for item in value]
    return value.tolist() if isinstance(value, (np.ndarray, np.generic)) else value


def _evaluate_composite(value: Any, run: Any) -> Any:
    if isinstance(value, tf.IndexedSlices):
        return SlicesValue(*run([value.values, value.indices, value.dense_shape]))
    if isinstance(value, tf.SparseTensor):
        return SparseTensorValue(*run([value.indices, value.values, value.dense_shape]))
    if isinstance(value, tf.RaggedTensor):
        return RaggedValue(*run([value.values, value.row_splits]))
    return run(tf.nest.flatten(value, expand_composites=True))


def evaluate(values: Any, session: Session | None = None) -> Any:
    """Replaces the tensors of a structure by arrays. Those of a graph come from a single run."""
    fetched: dict[int, Any] = {}
    if not tf.executing_eagerly():
        leaves = tf.nest.flatten(values, expand_composites=True)
        fetches = [
            x
            for x in leaves
            if isinstance(x, (tf.Operation, tf.Variable)) or tf.is_symbolic_tensor(x)
        ]
        if fetches:
            results = (session or get_default_session() or Session()).run(fetches)
            fetched = dict(zip(map(id, fetches), results))

    def run(structure: Any) -> Any:
        return tf.nest.map_structure(run_leaf, structure)

    def run_leaf(leaf: Any) -> Any:
        if id(leaf) in fetched:
            return fetched[id(leaf)]
        if isinstance(leaf, CompositeTensor) and not isinstance(leaf, tf.Variable):
            return _evaluate_composite(leaf, run)
        return tf.convert_to_tensor(leaf).numpy() if tf.is_tensor(leaf) else leaf

    return run(values)
