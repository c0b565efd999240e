"""The ways to add up the values of one process's devices."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tensorflow.python.devices.placement import device, requested_device
from tensorflow.python.distribute.options import ReduceOp, as_reduce_op
from tensorflow.python.distribute.values import DistributedValues, Mirrored, PerReplica
from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.device_spec import canonical_name
from tensorflow.python.framework.indexed_slices import IndexedSlices


def _device_of(value: Any) -> str:
    name = getattr(value, "device", None) or requested_device()
    return name and canonical_name(name)


def devices_of(destinations: Any) -> list[str]:
    """Returns the devices of a tensor, a variable or a distributed value, or those named."""
    if isinstance(destinations, str):
        return [destinations]
    if isinstance(destinations, DistributedValues):
        return list(map(_device_of, destinations.values))
    if hasattr(destinations, "device"):
        return [_device_of(destinations)]
    if isinstance(inner := getattr(destinations, "value", None), DistributedValues):
        return devices_of(inner)
    raise ValueError(
        "`destinations` must be a distributed value, a variable, a tensor or the name of a "
        f"device, but is {destinations!r:.200}."
    )


def map_values(function: Callable[[Any], Any], value: Any) -> Any:
    """Applies a function to a tensor, or to the values of `IndexedSlices`."""
    if isinstance(value, IndexedSlices):
        return IndexedSlices(function(value.values), value.indices, value.dense_shape)
    return function(value)


def _copied(value: Any, name: str) -> Any:
    with device(name):
        return map_values(raw.Identity, value)


def divided(total: Any, count: int) -> Any:
    """Returns the mean that belongs to a sum."""
    with device(_device_of(total)):
        return map_values(lambda tensor: tensor / count, total)


def _add(parts: Sequence[Any], add_tensors: Callable[[list[Any]], Any] | None = None) -> Any:
    if all(isinstance(part, IndexedSlices) for part in parts):
        values = raw.ConcatV2([part.values for part in parts], 0)
        indices = raw.ConcatV2([part.indices for part in parts], 0)
        return IndexedSlices(values, indices, parts[0].dense_shape)
    return (add_tensors or raw.AddN)([convert_to_tensor(part) for part in parts])


def _as_per_replica(value: Any) -> PerReplica:
    if isinstance(value, DistributedValues):
        parts = value.values
    elif isinstance(value, (list, tuple)) and value:
        parts = tuple(value)
    else:
        parts = (value,)
    return PerReplica(x if isinstance(x, IndexedSlices) else convert_to_tensor(x) for x in parts)


class CrossDeviceOps:
    """The base of what a `MirroredStrategy` reduces with. Define `reduce_implementation`."""

    def reduce(
        self, reduce_op: Any, per_replica_value: Any, destinations: Any, options: Any = None
    ) -> Any:
        """Returns the sum or the mean of the parts, mirrored on the devices of `destinations`."""
        value = _as_per_replica(per_replica_value)
        return self.reduce_implementation(as_reduce_op(reduce_op), value, destinations, options)

    def batch_reduce(
        self, reduce_op: Any, value_destination_pairs: Iterable[Any], options: Any = None
    ) -> list[Any]:
        """`reduce` for each pair of a value and its destinations."""
        pairs = [(_as_per_replica(value), where) for value, where in value_destination_pairs]
        return self.batch_reduce_implementation(as_reduce_op(reduce_op), pairs, options)

    def broadcast(self, tensor: Any, destinations: Any) -> Any:
        """Returns `tensor` mirrored on the devices of `destinations`."""
        return self.broadcast_implementation(tensor, destinations)

    def reduce_implementation(
        self, reduce_op: ReduceOp, per_replica_value: Any, destinations: Any, options: Any
    ) -> Any:
        """What `reduce` does, once its arguments are checked."""
        raise NotImplementedError(f"{type(self).__name__} must define `reduce_implementation`.")

    def batch_reduce_implementation(
        self, reduce_op: ReduceOp, value_destination_pairs: list[Any], options: Any
    ) -> list[Any]:
        """What `batch_reduce` does, once its arguments are checked."""
        return [
            self.reduce_implementation(reduce_op, value, destinations, options)
            for value, destinations in value_destination_pairs
        ]

    def broadcast_implementation(self, tensor: Any, destinations: Any) -> Any:
        """What `broadcast` does."""
        return Mirrored(_copied(tensor, name) for name in devices_of(destinations))


class ReductionToOneDevice(CrossDeviceOps):
    """Adds on one device, by default the first destination, and copies the result from there.

    `accumulation_fn` stands in for `tf.add_n`.
    """

    def __init__(self, reduce_to_device: Any = None, accumulation_fn: Any = None) -> None:
        self.reduce_to_device, self.accumulation_fn = reduce_to_device, accumulation_fn

    def reduce_implementation(
        self, reduce_op: ReduceOp, per_replica_value: Any, destinations: Any, options: Any
    ) -> Any:
        """What `reduce` does, once its arguments are checked."""
        parts = per_replica_value.values
        with device(self.reduce_to_device or devices_of(destinations)[0]):
            total = parts[0] if len(parts) == 1 else _add(parts, self.accumulation_fn)
            result = divided(total, len(parts)) if reduce_op is ReduceOp.MEAN else total
        return self.broadcast(result, destinations)


class _PackedAllReduce(CrossDeviceOps):
    """Joins each device's tensors into `num_packs` vectors, or with 0 none, and reduces those."""

    def __init__(self, num_packs: int = 1) -> None:
        if num_packs < 0:
            raise ValueError(f"`num_packs` must not be negative, but is {num_packs}.")
        self._num_packs = num_packs

    def _sum_everywhere(self, parts: list[Any]) -> list[Any]:
        """Returns the sum on the device of each part."""
        raise NotImplementedError

    def reduce_implementation(
        self, reduce_op: ReduceOp, per_replica_value: Any, destinations: Any, options: Any
    ) -> Any:
        """What `reduce` does, once its arguments are checked."""
        pairs = [(per_replica_value, destinations)]
        return self.batch_reduce_implementation(reduce_op, pairs, options)[0]

    def batch_reduce_implementation(
        self, reduce_op: ReduceOp, value_destination_pairs: list[Any], options: Any
    ) -> list[Any]:
        """What `batch_reduce` does, once its arguments are checked."""
        results: dict[int, Any] = {}
        alike: dict[Any, list[int]] = {}
        for number, (value, destinations) in enumerate(value_destination_pairs):
            first, places = value.values[0], devices_of(value)
            is_dense = not any(isinstance(part, IndexedSlices) for part in value.values)
            if not is_dense or len(places) == 1 or places != devices_of(destinations):
                results[number] = ReductionToOneDevice().reduce(reduce_op, value, destinations)
            elif self._num_packs and first.shape.is_fully_defined():
                alike.setdefault((first.dtype, *places), []).append(number)
            else:
                alike[number] = [number]
        for numbers in alike.values():
            step = -(-len(numbers) // max(self._num_packs, 1))
            for start in range(0, len(numbers), step):
                pack = numbers[start : start + step]
                values = [value_destination_pairs[number][0] for number in pack]
                results.update(zip(pack, self._reduce_pack(reduce_op, values)))
        return [results[number] for number in range(len(results))]

    def _reduce_pack(self, reduce_op: ReduceOp, values: list[PerReplica]) -> list[Mirrored]:
        columns = list(zip(*(value.values for value in values)))
        totals = self._sum_everywhere(list(map(_packed, columns)))
        if reduce_op is ReduceOp.MEAN:
            totals = [divided(total, len(totals)) for total in totals]
        return list(map(Mirrored, zip(*map(_unpacked, totals, columns))))


def _packed(tensors: Sequence[Any]) -> Any:
    if len(tensors) == 1:
        return tensors[0]
    with device(_device_of(tensors[0])):
        return raw.ConcatV2([raw.Reshape(tensor, [-1]) for tensor in tensors], 0)


def _unpacked(vector: Any, tensors: Sequence[Any]) -> list[Any]:
    if len(tensors) == 1:
        return [vector]
    ends = [0, *itertools.accumulate(tensor.shape.num_elements() for tensor in tensors)]
    with device(_device_of(tensors[0])):
        return [
            raw.Reshape(vector[start:end], tensor.shape)
            for start, end, tensor in zip(ends, ends[1:], tensors)
        ]


class NcclAllReduce(_PackedAllReduce):
    """Reduces between GPUs with NCCL, in `num_packs` calls. On other devices it simply adds."""

    def _sum_everywhere(self, parts: list[Any]) -> list[Any]:
        return list(raw._AllReduce(parts))


class HierarchicalCopyAllReduce(_PackedAllReduce):
    """Adds within each half of the devices and then across, and copies back the same way."""

    def _sum_everywhere(self, parts: list[Any]) -> list[Any]:
        halves = parts[: len(parts) // 2], parts[len(parts) // 2 :]
        subtotals = []
        for half in halves:
            with device(_device_of(half[0])):
                subtotals.append(raw.AddN(half))
        with device(_device_of(parts[0])):
            total = raw.AddN(subtotals)
        leads = [_copied(total, _device_of(half[0])) for half in halves]
        return [_copied(lead, _device_of(x)) for lead, half in zip(leads, halves) for x in half]
