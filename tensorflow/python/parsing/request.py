"""From descriptions of features to the arguments of a parsing op, and back from its outputs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import constant, convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.parsing.features import (
    FixedLenFeature,
    FixedLenSequenceFeature,
    RaggedFeature,
    SparseFeature,
    VarLenFeature,
)


class Dense(NamedTuple):
    """A dense feature as the ops see it."""

    shape: TensorShape
    dtype: dtypes.DType
    # A tensor for an example. For a feature list, whether it may be missing.
    fallback: Any


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else [value]


def _record(table: dict[str, Any], key: str, description: Any) -> None:
    if table.setdefault(key, description) != description:
        raise ValueError(f"The feature {key!r} is wanted as {table[key]} and as {description}.")


def _merge_sparse(feature: SparseFeature, parsed: Mapping[str, Any]) -> Any:
    from tensorflow.python.sparse.sparse_tensor import SparseTensor

    values, axes, sizes = parsed[feature.value_key], _listed(feature.index_key), feature.size
    if len(axes) != len(_listed(sizes)):
        raise ValueError(f"{feature} must have one size for each index key.")
    columns = [raw.ExpandDims(parsed[key].values, 1) for key in axes]
    indices = raw.ConcatV2([values.indices[:, :-1], *columns], 1)
    shape = raw.ConcatV2(
        [values.dense_shape[:-1], convert_to_tensor(_listed(sizes), dtypes.int64)], 0
    )
    if feature.already_sorted:
        return SparseTensor(indices, values.values, shape)
    indices, ordered = raw.SparseReorder(indices, values.values, shape)
    return SparseTensor(indices, ordered, shape)


class Request:
    """The features of an example, or the feature lists of a sequence, by how they are laid out."""

    def __init__(self, features: Mapping[str, Any] | None, kinds: tuple[type, ...]) -> None:
        self._features = dict(sorted((features or {}).items()))
        self._is_for_lists = FixedLenFeature not in kinds
        self.sparse: dict[str, dtypes.DType] = {}
        self.dense: dict[str, Dense] = {}
        # The dtypes of the values and of the row splits.
        self.ragged: dict[str, tuple[dtypes.DType, dtypes.DType]] = {}
        for key, feature in self._features.items():
            if not isinstance(feature, kinds):
                raise ValueError(f"Unsupported {type(feature).__name__} {feature} for {key!r}.")
            self._add(key, feature)

    def _add(self, key: str, feature: Any) -> None:
        if not feature.dtype:
            raise ValueError(f"The feature {key!r} has no dtype.")
        dtype = dtypes.as_dtype(feature.dtype)
        if isinstance(feature, VarLenFeature):
            _record(self.sparse, key, dtype)
        elif isinstance(feature, SparseFeature):
            if not (feature.index_key and feature.value_key and feature.size):
                raise ValueError(f"The feature {key!r} needs an index_key, a value_key and a size.")
            for index_key in _listed(feature.index_key):
                _record(self.sparse, index_key, dtypes.int64)
            _record(self.sparse, feature.value_key, dtype)
        elif isinstance(feature, RaggedFeature):
            _record(self.ragged, feature.value_key or key, (dtype, feature.row_splits_dtype))
            for partition in feature.partitions:
                if not isinstance(partition, RaggedFeature.UniformRowLength):
                    _record(self.ragged, partition.key, (dtypes.int64, feature.row_splits_dtype))
        else:
            self.dense[key] = self._dense(key, feature, dtype)

    def _dense(self, key: str, feature: Any, dtype: dtypes.DType) -> Dense:
        shape, default = TensorShape(feature.shape), feature.default_value
        if not shape.is_fully_defined():
            raise ValueError(
                f"The shape of the feature {key!r} must be known, but is {shape}. For any number "
                "of items, use a FixedLenSequenceFeature with the shape of one."
            )
        if self._is_for_lists:
            if default is not None:
                raise ValueError(f"The feature list {key!r} cannot have a default_value.")
            return Dense(shape, dtype, bool(feature.allow_missing))
        if isinstance(feature, FixedLenSequenceFeature):
            if not feature.allow_missing:
                raise ValueError(f"In an Example, the sequence {key!r} needs allow_missing=True.")
            if default is None:
                default = "" if dtype == dtypes.string else 0
            padding = raw.Reshape(convert_to_tensor(default, dtype), [])
            return Dense(TensorShape([None, *shape]), dtype, padding)
        if default is None:
            return Dense(shape, dtype, constant([], dtype))
        return Dense(shape, dtype, raw.Reshape(convert_to_tensor(default, dtype), shape.as_list()))

    def key_vectors(self) -> list[Tensor]:
        """The sparse, the dense and the ragged keys."""
        return [
            constant(list(keys), dtypes.string) for keys in (self.sparse, self.dense, self.ragged)
        ]

    def fallbacks(self) -> list[Any]:
        """What stands for each dense feature where it is missing."""
        return [dense.fallback for dense in self.dense.values()]

    def attributes(self, prefix: str = "") -> dict[str, Any]:
        """The attributes that all parsing ops have, under names that start with `prefix`."""
        return {
            f"{prefix}sparse_types": list(self.sparse.values()),
            f"{prefix}dense_shapes": [dense.shape for dense in self.dense.values()],
            f"{prefix}ragged_value_types": [values for values, _ in self.ragged.values()],
            f"{prefix}ragged_split_types": [splits for _, splits in self.ragged.values()],
        }

    def results(self, outputs: Sequence[Any], is_batch: bool) -> dict[str, Any]:
        """Takes the three sparse, the one dense, and the two or three ragged lists of outputs."""
        results: dict[str, Any] = {}
        if self.sparse:
            from tensorflow.python.sparse.sparse_tensor import SparseTensor

            parsed = {key: SparseTensor(*parts) for key, *parts in zip(self.sparse, *outputs[:3])}
            for key, feature in self._features.items():
                if isinstance(feature, VarLenFeature):
                    results[key] = parsed[key]
                elif isinstance(feature, SparseFeature):
                    results[key] = _merge_sparse(feature, parsed)
        results.update(zip(self.dense, outputs[3]))
        if self.ragged:
            from tensorflow.python.parsing.ragged_features import assemble
            from tensorflow.python.ragged.ragged_tensor import RaggedTensor

            rows = {
                key: RaggedTensor.from_nested_row_splits(values, splits, validate=False)
                for key, values, *splits in zip(self.ragged, *outputs[4:])
            }
            for key, feature in self._features.items():
                if isinstance(feature, RaggedFeature):
                    batch = assemble(feature, feature.value_key or key, rows)
                    results[key] = batch if is_batch else batch.values
        return results
