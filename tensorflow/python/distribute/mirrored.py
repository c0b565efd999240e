"""The strategy that has a replica, and a copy of each variable, on each of several devices."""

from __future__ import annotations

import collections
import functools
from collections.abc import Callable, Sequence
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.devices.inventory import list_logical_devices, list_physical_devices
from tensorflow.python.devices.placement import device, requested_device
from tensorflow.python.distribute import replica_threads, scopes, values
from tensorflow.python.distribute.cross_device_ops import (
    CrossDeviceOps,
    NcclAllReduce,
    ReductionToOneDevice,
    map_values,
)
from tensorflow.python.distribute.extended import Function, StrategyExtended
from tensorflow.python.distribute.options import ReduceOp
from tensorflow.python.distribute.replicas import ReplicaContext
from tensorflow.python.distribute.strategy import Strategy
from tensorflow.python.distribute.values import DistributedValues, PerReplica
from tensorflow.python.distribute.variables import (
    DistributedVariable,
    MirroredVariable,
    SyncOnReadVariable,
)
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.device_spec import DeviceSpec, canonical_name
from tensorflow.python.framework.indexed_slices import IndexedSlices
from tensorflow.python.framework.tracers import top_level_tracer
from tensorflow.python.function import function as functions
from tensorflow.python.structure import nest
from tensorflow.python.variables.variable import VariableSynchronization, variable_creator_scope


def local_devices(devices: Sequence[Any] | None) -> tuple[str, ...]:
    """Returns full names. The default is every GPU, or else the first CPU."""
    if devices is None:
        devices = list_logical_devices("GPU") or ["/device:CPU:0"]
    names = tuple(canonical_name(str(getattr(each, "name", each))) for each in devices)
    if not names or len(set(names)) < len(names):
        raise ValueError(f"`devices` must be one or more distinct devices, but is {devices}.")
    if any(DeviceSpec.from_string(name).job != "localhost" for name in names):
        raise ValueError(
            f"`devices` must be of this process, but is {devices}. Use MultiWorkerMirroredStrategy."
        )
    return names


def default_cross_device_ops(devices: Sequence[str]) -> CrossDeviceOps:
    """NCCL if the devices are whole GPUs, and otherwise a plain sum."""

    are_gpus = all(DeviceSpec.from_string(name).device_type == "GPU" for name in devices)
    are_whole = are_gpus and 1 < len(devices) <= len(list_physical_devices("GPU"))
    return NcclAllReduce() if are_whole else ReductionToOneDevice()


def _shared_creator(made: dict[Any, list[Any]], is_first: bool) -> Function:
    """The first replica makes each variable, and the others get it when they ask in turn."""
    asked: collections.Counter[Any] = collections.Counter()

    def create(next_creator: Function, **kwargs: Any) -> Any:
        name = kwargs.get("name")
        asked[name] += 1
        if is_first:
            made.setdefault(name, []).append(next_creator(**kwargs))
        elif asked[name] > len(made.get(name, ())):
            raise RuntimeError(f"A replica made a variable ({name!r}) that the first one did not.")
        return made[name][asked[name] - 1]

    return create


def _with_gradient(
    compute: Callable[[], list[Any]], inputs: list[Any], backward: Callable[[list[Any]], list[Any]]
) -> list[Any]:
    """A replica's tapes do not see what happens at a meeting, so they are told its gradient."""
    outputs = compute()
    if not _core.recorders() or any(isinstance(x, IndexedSlices) for x in inputs + outputs):
        return outputs

    def gradient(upstream: list[Any], _: list[Any], results: list[Any]) -> list[Any]:
        given = zip(upstream[: len(outputs)], results)
        seeds = [raw.ZerosLike(y) if g is None else convert_to_tensor(g) for g, y in given]
        return [None] * len(outputs) + backward(seeds)

    linked = raw.IdentityN(outputs + inputs, _gradient=_core.python_gradient(gradient))
    return linked[: len(outputs)]


class MirroredExtended(StrategyExtended):
    """Several local replicas. A subclass joins them with those of other workers."""

    def __init__(
        self, container_strategy: Strategy, devices: tuple[str, ...], ops: CrossDeviceOps
    ) -> None:
        super().__init__(container_strategy)
        self._devices, self._cross_device_ops = devices, ops

    @property
    def worker_devices(self) -> tuple[str, ...]:
        """The devices on which this process's replicas run."""
        return self._devices

    def _create_variable(self, next_creator: Function, **kwargs: Any) -> Any:
        if top_level_tracer() is not None:
            raise NotImplementedError("Distributed variables cannot be made in a tf.Graph.")
        when = VariableSynchronization(kwargs.get("synchronization") or 0)
        if when is VariableSynchronization.NONE:
            raise ValueError("A distributed variable's synchronization cannot be NONE.")
        is_on_read = when is VariableSynchronization.ON_READ
        kwargs["synchronization"] = when if is_on_read else VariableSynchronization.ON_WRITE
        with device(self._devices[0]):
            copies = [next_creator(**kwargs)]
        with _core.TraceScope(None):
            _core.set_name_scope("")
            kwargs["initial_value"] = self._from_first_worker(copies[0].value())
            copies[0].assign(kwargs["initial_value"])
            for number, name in enumerate(self._devices[1:], 1):
                kwargs["name"] = f"{copies[0]._shared_name}/replica_{number}"
                with device(name):
                    copies.append(next_creator(**kwargs))
        return (SyncOnReadVariable if is_on_read else MirroredVariable)(self._strategy, copies)

    def _call_for_each_replica(self, fn: Function, args: Any, kwargs: Any) -> Any:
        if len(self._devices) > 1 and isinstance(fn, functions.Function):
            return self._around_replicas(fn)(*args, **kwargs)
        return self._run_replicas(fn, args, kwargs)

    def _around_replicas(self, fn: Any) -> Function:
        """Replicas cannot meet inside a `tf.function`, so it is moved around them."""
        from tensorflow.python.autograph.api import convert

        inner: Any = fn.func if type(fn) is functions.BoundFunction else fn
        known = vars(inner).setdefault("_around_replicas", {})

        def replicas(*args: Any, **kwargs: Any) -> Any:
            body = inner.python_function
            if inner._autograph and not _core.executing_eagerly():
                body = convert(body, inner._autograph_options)
            return self._run_replicas(body, args, kwargs)

        if self not in known:
            known[self] = functions.Function(
                replicas, autograph=False, reduce_retracing=inner._reduce_retracing
            )
        return known[self]

    def _run_replicas(self, fn: Function, args: Any, kwargs: Any) -> Any:
        made: dict[Any, list[Any]] = {}

        def run_as(index: int, replica_id: int) -> Any:
            replica = ReplicaContext(self._strategy, replica_id)
            with (
                scopes.running_as(self._strategy, replica, index),
                device(self._devices[index]),
                variable_creator_scope(_shared_creator(made, index == 0)),
            ):
                own_args, own_kwargs = values.select_arguments((tuple(args), kwargs), index)
                return fn(*own_args, **own_kwargs)

        bodies = [functools.partial(run_as, *each) for each in enumerate(self._local_replica_ids())]
        return bodies[0]() if len(bodies) == 1 else values.regroup(replica_threads.run(bodies))

    def _meet(self, merge: replica_threads.Merge, value: Any) -> Any:
        """Called by each replica. `merge` runs once, in the cross-replica context."""
        if len(self._devices) > 1:
            return replica_threads.meet(merge, value)
        with scopes.running_as(self._strategy, None):
            return merge([value])[0]

    def _merge_call(self, merge_fn: Function, args: Any, kwargs: Any) -> Any:
        def merge(calls: Sequence[Any]) -> list[Any]:
            all_args, all_kwargs = values.regroup(calls)
            result = merge_fn(self._strategy, *all_args, **all_kwargs)
            return [values.select_arguments(result, index) for index in range(len(calls))]

        return self._meet(merge, (tuple(args), kwargs))

    def _update(self, var: Any, fn: Function, args: Any, kwargs: Any) -> Sequence[Any]:
        if isinstance(inner := getattr(var, "value", None), DistributedVariable):
            var = inner  # Keras's variable.
        mode, copies = scopes.current_mode(), values.unpack(var)
        # Each replica makes this call, so each updates its own copy.
        is_replica = mode.copy is not None and mode.strategy is self._strategy and len(copies) > 1
        results = []
        for index in [mode.copy or 0] if is_replica else range(len(copies)):
            with scopes.running_as(self._strategy, None, index), device(self._devices[index]):
                own_args, own_kwargs = values.select((tuple(args), kwargs), index)
                results.append(fn(copies[index], *own_args, **own_kwargs))
        return results

    def _parts(self, reduce_op: ReduceOp | None, value: Any) -> PerReplica:
        """A part for each local replica."""
        if isinstance(value, DistributedValues):
            return PerReplica(value.values)
        if reduce_op is ReduceOp.SUM and len(self._devices) > 1:
            known = None if isinstance(value, IndexedSlices) else get_static_value(value)
            if known is None or convert_to_tensor(known).numpy().any():
                raise ValueError(f"{value!r:.200} is not distributed, so it has no sum.")
        if not isinstance(value, IndexedSlices):
            value = convert_to_tensor(value)
        return PerReplica([value] * len(self._devices))

    def _batch_reduce_to(self, reduce_op: ReduceOp, pairs: list[Any], options: Any) -> list[Any]:
        pairs = [(self._parts(reduce_op, value), destinations) for value, destinations in pairs]
        return self._cross_device_ops.batch_reduce(reduce_op, pairs, options)

    def _reduce(self, reduce_op: ReduceOp, leaves: list[Any]) -> list[Any]:
        here = requested_device() or self._devices[0]
        pairs = [(leaf, here) for leaf in leaves if leaf is not None]
        results = iter(self._batch_reduce_to(reduce_op, pairs, None))
        return [None if leaf is None else values.select(next(results), 0) for leaf in leaves]

    def _join_workers(self, tensor: Any, axis: int, options: Any) -> Any:
        """Called by each worker: their tensors joined along `axis`."""
        return tensor

    def _join(self, parts: Sequence[Any], axis: int, options: Any) -> Any:
        if any(isinstance(part, IndexedSlices) for part in parts):
            raise NotImplementedError("Gathering does not support IndexedSlices.")
        joined = raw.ConcatV2(list(parts), axis) if len(parts) > 1 else convert_to_tensor(parts[0])
        return self._join_workers(joined, axis, options)

    def _gather(self, value: Any, axis: int) -> Any:
        return nest.map_structure(lambda leaf: self._join(values.unpack(leaf), axis, None), value)

    def _all_reduce(self, reduce_op: ReduceOp, value: Any, options: Any) -> Any:
        def pair(column: Sequence[Any]) -> tuple[PerReplica, PerReplica]:
            given, placed = zip(*column)
            # As in TensorFlow, a tensor that the replicas share counts once. Keras tests for it.
            is_shared = reduce_op is ReduceOp.SUM and all(each is given[0] for each in given)
            return PerReplica(placed[:1] if is_shared else placed), PerReplica(placed)

        def merge(lists: Sequence[Any]) -> list[Any]:
            pairs = map(pair, zip(*lists, strict=True))
            results = self._cross_device_ops.batch_reduce(reduce_op, pairs, options)
            return [values.select(results, index) for index in range(len(lists))]

        def reduce(leaves: list[Any]) -> list[Any]:
            # The reduction takes its destinations from where the values lie.
            own = [(leaf, map_values(raw.Identity, leaf)) for leaf in leaves]
            return _with_gradient(lambda: self._meet(merge, own), leaves, reduce)

        return nest.pack_sequence_as(value, reduce(nest.flatten(value)))

    def _all_gather(self, value: Any, axis: int, options: Any) -> Any:
        replica_id = self._local_replica_ids()[scopes.current_mode().copy or 0]

        def gathered(tensor: Any, along: int) -> Any:
            def merge(parts: Sequence[Any]) -> list[Any]:
                return [self._join(parts, along, options)] * len(parts)

            return raw.Identity(self._meet(merge, tensor))

        def gather(tensor: Any) -> Any:
            def backward(seeds: list[Any]) -> list[Any]:
                sizes = gathered(raw.Shape(tensor, dtypes.int64)[axis][None], 0)
                total = self._all_reduce(ReduceOp.SUM, seeds[0], options)
                return [raw.SplitV(total, sizes, axis, self._num_replicas_in_sync)[replica_id]]

            return _with_gradient(lambda: [gathered(tensor, axis)], [tensor], backward)[0]

        return nest.map_structure(gather, value)


class MirroredStrategy(Strategy):
    """A replica on each of `devices`: by default every GPU, or else the first CPU.

    `cross_device_ops` says how their values are added up.
    """

    def __init__(self, devices: Sequence[Any] | None = None, cross_device_ops: Any = None) -> None:
        names = local_devices(devices)
        ops = cross_device_ops or default_cross_device_ops(names)
        super().__init__(MirroredExtended(self, names, ops))
