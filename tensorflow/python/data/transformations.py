"""The methods of `Dataset` that change, choose or reorder single elements."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tensorflow.python.data import elements, tracing
from tensorflow.python.data.base import AUTOTUNE, DatasetBase, as_paths, build, int64
from tensorflow.python.data.sources import Sources, seed_inputs
from tensorflow.python.data.tracing import TRUTH, Traced
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor_spec import TensorSpec

if TYPE_CHECKING:
    from tensorflow.python.data.dataset import Dataset


def order_attribute(deterministic: bool | None) -> dict[str, Any]:
    """Returns the attribute that says whether a parallel stage keeps its elements in order."""
    chosen = "true" if deterministic else "false"
    return {"deterministic": "default" if deterministic is None else chosen}


def inner_spec(traced: Traced, name: str) -> Any:
    """Returns the element spec of the datasets that a function makes."""
    if not issubclass(getattr(traced.spec, "value_type", object), DatasetBase):
        raise TypeError(f"`{name}` must return a dataset, but returns {traced.spec}.")
    return traced.spec.element_spec


class Transformations(DatasetBase):
    """Stages that take and give one element at a time."""

    def _calling(
        self, op: str, spec: Any, traced: Traced, *arguments: Any, **attributes: Any
    ) -> Dataset:
        return build(op, spec, self, traced.captures, *arguments, f=traced.function, **attributes)

    def _testing(self, op: str, predicate: Any, name: str | None) -> Dataset:
        traced = Traced(predicate, self.element_spec).require(TRUTH, "predicate")
        return self._then(op, traced.captures, predicate=traced.function, name=name)

    def map(
        self,
        map_func: Any,
        num_parallel_calls: Any = None,
        deterministic: bool | None = None,
        synchronous: bool | None = None,
        use_unbounded_threadpool: bool = False,
        name: str | None = None,
    ) -> Dataset:
        """Replaces each element by `map_func(element)`, which is traced once.

        With `num_parallel_calls`, calls that are slow enough to gain by it overlap. Their results
        keep their order unless `deterministic` is False.
        """
        if synchronous and num_parallel_calls is not None:
            raise ValueError("`synchronous` cannot be combined with `num_parallel_calls`.")
        traced = Traced(map_func, self.element_spec)
        shared: dict[str, Any] = {"preserve_cardinality": True, "name": name}
        if num_parallel_calls is None or tracing.is_debugging():
            shared["force_synchronous"] = bool(synchronous)
            return self._calling("MapDataset", traced.spec, traced, **shared)
        shared |= order_attribute(deterministic)
        shared["use_unbounded_threadpool"] = use_unbounded_threadpool
        calls = int64(num_parallel_calls)
        return self._calling("ParallelMapDatasetV2", traced.spec, traced, calls, **shared)

    def flat_map(self, map_func: Any, name: str | None = None) -> Dataset:
        """Makes a dataset of each element, and joins those end to end."""
        traced = Traced(map_func, self.element_spec)
        return self._calling("FlatMapDataset", inner_spec(traced, "map_func"), traced, name=name)

    def interleave(
        self,
        map_func: Any,
        cycle_length: Any = None,
        block_length: Any = None,
        num_parallel_calls: Any = None,
        deterministic: bool | None = None,
        name: str | None = None,
    ) -> Dataset:
        """Makes a dataset of each element, and reads `cycle_length` of those in turn.

        Each turn takes `block_length` elements. With `num_parallel_calls`, the datasets are read
        ahead, and if `deterministic` is False one that is not ready loses its turn.
        """
        turns = int64(cycle_length, AUTOTUNE), int64(block_length, 1)
        return self._interleave(map_func, turns, num_parallel_calls, deterministic, None, name)

    def _interleave(
        self, function: Any, turns: Any, calls: Any, in_order: Any, ahead: Any, name: str | None
    ) -> Dataset:
        traced = Traced(function, self.element_spec)
        spec = inner_spec(traced, "map_func")
        if calls is None or tracing.is_debugging():
            return self._calling("InterleaveDataset", spec, traced, *turns, name=name)
        sizes = *turns, int64(ahead, AUTOTUNE), int64(AUTOTUNE), int64(calls)
        order = order_attribute(in_order)
        return self._calling(
            "ParallelInterleaveDatasetV4", spec, traced, *sizes, name=name, **order
        )

    def filter(self, predicate: Any, name: str | None = None) -> Dataset:
        """Keeps the elements for which `predicate` returns true."""
        return self._testing("FilterDataset", predicate, name)

    def take_while(self, predicate: Any, name: str | None = None) -> Dataset:
        """Ends before the first element for which `predicate` returns false."""
        return self._testing("TakeWhileDataset", predicate, name)

    def scan(self, initial_state: Any, scan_func: Any, name: str | None = None) -> Dataset:
        """Maps with a state: `state, output = scan_func(state, element)`."""
        state = elements.normalize(initial_state)
        traced, spec = tracing.trace_with_state(
            scan_func, elements.spec_of(state), self.element_spec, emits=True
        )
        inputs = self, elements.encode(spec, state), traced.captures
        attributes = {"f": traced.function, "preserve_cardinality": True}
        return build("ScanDataset", traced.spec[1], *inputs, name=name, **attributes)

    def enumerate(self, start: Any = 0, name: str | None = None) -> Dataset:
        """Pairs each element with its index, counted from `start`."""
        return Sources.zip(Sources.range(start, dtypes.int64.max), self, name=name)

    def concatenate(self, dataset: Any, name: str | None = None) -> Dataset:
        """Goes on with `dataset` once this one ends."""
        spec = elements.common_spec([self.element_spec, dataset.element_spec])
        return build("ConcatenateDataset", spec, self, dataset, name=name)

    def repeat(self, count: Any = None, name: str | None = None) -> Dataset:
        """Passes over the dataset `count` times, or by default without end."""
        return self._then("RepeatDataset", int64(count, -1), name=name)

    def take(self, count: Any, name: str | None = None) -> Dataset:
        """Keeps the first `count` elements, or with -1 all."""
        return self._then("TakeDataset", int64(count), name=name)

    def skip(self, count: Any, name: str | None = None) -> Dataset:
        """Drops the first `count` elements, or with -1 all."""
        return self._then("SkipDataset", int64(count), name=name)

    def shard(self, num_shards: Any, index: Any, name: str | None = None) -> Dataset:
        """Keeps the elements whose position is `index` modulo `num_shards`."""
        return self._then("ShardDataset", int64(num_shards), int64(index), name=name)

    def shuffle(
        self,
        buffer_size: Any,
        seed: Any = None,
        reshuffle_each_iteration: bool = True,
        name: str | None = None,
    ) -> Dataset:
        """Draws each element at random from a buffer of the next `buffer_size`."""
        varies = reshuffle_each_iteration is None or reshuffle_each_iteration
        inputs = int64(buffer_size), *seed_inputs(seed)
        return self._then("ShuffleDatasetV3", *inputs, reshuffle_each_iteration=varies, name=name)

    def prefetch(self, buffer_size: Any, name: str | None = None) -> Dataset:
        """Prepares up to `buffer_size` elements while the consumer is busy."""
        size = int64(0 if tracing.is_debugging() else buffer_size, AUTOTUNE)
        return self._then("PrefetchDataset", size, name=name)

    def cache(self, filename: Any = "", name: str | None = None) -> Dataset:
        """Keeps the elements of the first whole pass, in memory or in a file, for later ones."""
        return self._then("CacheDatasetV2", as_paths(filename), raw.DummyMemoryCache, name=name)

    def unique(self, name: str | None = None) -> Dataset:
        """Drops the elements that have come before. They must be one integer or string tensor."""
        allowed = dtypes.int32, dtypes.int64, dtypes.string
        for spec in elements.leaves(self.element_spec):
            if not isinstance(spec, TensorSpec) or spec.dtype not in allowed:
                raise TypeError(f"`unique` needs int32, int64 or string tensors, not {spec}.")
        return self._then("UniqueDataset", name=name)

    def ignore_errors(self, log_warning: bool = False, name: str | None = None) -> Dataset:
        """Drops the elements that fail, and with `log_warning` reports each on standard error."""
        return self._then("IgnoreErrorsDataset", log_warning=log_warning)

    def rejection_resample(
        self,
        class_func: Any,
        target_dist: Any,
        initial_dist: Any = None,
        seed: Any = None,
        name: str | None = None,
    ) -> Dataset:
        """Drops elements at random so that their classes approach `target_dist`.

        The result has pairs of a class and an element. Without `initial_dist`, the classes'
        frequencies are estimated along the way.
        """
        from tensorflow.python.data.resampling import resampled

        return resampled(self, class_func, target_dist, initial_dist, seed, name)
