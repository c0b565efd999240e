"""Collectives over tensors, as ops that call back into Python. They run in program order."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tensorflow.python.bindings import _core
from tensorflow.python.distribute.options import CommunicationOptions
from tensorflow.python.distribute.workers.group import Group
from tensorflow.python.framework import dtypes, errors, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.dlpack import from_dlpack
from tensorflow.python.framework.tensor import Tensor

DEFAULT_TIMEOUT_SECONDS = 600.0
_BUCKET_BYTES = 1 << 20
_ADOPTED_BYTES = 1 << 12

Kernel = Callable[[list[Tensor]], list[Tensor]]


def timeout_of(options: CommunicationOptions) -> float:
    """Returns the seconds to wait for other workers, or 0 for ever."""
    return DEFAULT_TIMEOUT_SECONDS if options.timeout_seconds is None else options.timeout_seconds


def _op(name: str, kernel: Kernel, inputs: Sequence[Any], types: list[Any], **more: Any) -> Any:
    return raw.EagerPyFunc(list(inputs), name, types, _callback=_core.callback(kernel), **more)


def _describe(tensors: Sequence[Tensor]) -> str:
    return ", ".join(f"{tensor.dtype.name}{list(tensor._dims)}" for tensor in tensors)


def _buckets(tensors: Sequence[Tensor], least_bytes: int) -> list[list[int]]:
    """Groups the tensors' numbers from last to first, as a backward pass makes gradients."""
    buckets: list[list[int]] = []
    size = least_bytes
    for number in reversed(range(len(tensors))):
        if size >= least_bytes:
            buckets.append([])
            size = 0
        buckets[-1].append(number)
        size += (tensors[number].shape.num_elements() or 0) * tensors[number].dtype.size
    return buckets


def _sum_dtype(dtype: dtypes.DType) -> Any:
    """MPI has no 16-bit floats."""
    return np.float32 if dtype.is_floating and dtype.size < 4 else dtype.as_numpy_dtype


def _adopted(total: np.ndarray, dtype: Any) -> Tensor:
    """Nothing else holds the array, so a large one is not copied."""
    if total.dtype == dtype and total.nbytes >= _ADOPTED_BYTES:
        return from_dlpack(total)
    return convert_to_tensor(total.astype(dtype, copy=False))


class Collectives:
    """Every worker must apply the same of these ops, in the same order."""

    def __init__(self, group: Group, options: CommunicationOptions) -> None:
        self._group, self._options, self._timeout = group, options, timeout_of(options)

    def with_options(self, options: CommunicationOptions | None) -> Collectives:
        """Returns the same with some settings overridden."""
        return Collectives(self._group, self._options.merge(options))

    def exchange_bytes(self, label: str, payload: Any) -> list[Any]:
        """Returns every worker's payload, at once rather than as an op."""
        return self._group.wait(self._group.exchange(label, payload), self._timeout)

    def _start_sum(self, label: str, tensors: list[Tensor]) -> Kernel:
        """Returns what waits for the sums."""
        arrays = [tensor._numpy_view() for tensor in tensors]
        alike: dict[Any, list[int]] = {}
        for number, tensor in enumerate(tensors):
            alike.setdefault(_sum_dtype(tensor.dtype), []).append(number)
        label, sums, started = f"{label} of {_describe(tensors)}", {}, []
        for dtype, numbers in alike.items():
            vector = np.concatenate([arrays[number].ravel() for number in numbers], dtype=dtype)
            started.append(self._group.sum(label, vector))
            end = 0
            for number in numbers:
                start, end = end, end + arrays[number].size
                sums[number] = vector[start:end].reshape(arrays[number].shape), arrays[number].dtype

        def finish(_: list[Tensor]) -> list[Tensor]:
            for collective in started:
                self._group.wait(collective, self._timeout)
            return [_adopted(*sums[number]) for number in range(len(sums))]

        return finish

    def _sum_gradient(self, skipped: int) -> Any:
        def backward(upstream: list[Any], _: list[Tensor], outputs: list[Tensor]) -> list[Any]:
            given = zip(upstream, outputs)
            seeds = [raw.ZerosLike(y) if g is None else convert_to_tensor(g) for g, y in given]
            return [None] * skipped + self.sum(seeds)

        return _core.python_gradient(backward)

    def sum(self, tensors: Sequence[Tensor], label: str = "an all-reduce") -> list[Tensor]:
        """Returns the sum of each tensor over the workers.

        In a function, each bucket starts as soon as its tensors exist, and goes on in the
        background. The compiler moves a `_starts_early` op up to its inputs.
        """
        for tensor in tensors:
            if not tensor.dtype.is_numeric or tensor.dtype.is_quantized:
                raise TypeError(f"Only numbers can be reduced, not {tensor.dtype.name}.")

        def start(values: list[Tensor]) -> list[Tensor]:
            finish = self._start_sum(label, values)
            self._group.proceed_in_background()
            return [_core.callback_to_variant(finish)]

        def finish(values: list[Tensor]) -> list[Tensor]:
            return _core.callback_from_variant(values[0])([])

        def whole(values: list[Tensor]) -> list[Tensor]:
            return self._start_sum(label, values)([])

        buckets = _buckets(tensors, self._options.bytes_per_pack or _BUCKET_BYTES)
        contents = [[tensors[number] for number in bucket] for bucket in buckets]
        # Nothing is left to overlap with the last. Waiting for it completes the others too.
        early = functools.partial(_op, "StartAllReduce", start, _starts_early=True)
        tickets = [early(each, [dtypes.variant]) for each in contents[:-1]]
        results: dict[int, Tensor] = {}
        for bucket, inputs, ticket in reversed(list(zip(buckets, contents, [*tickets, []]))):
            name, kernel = ("FinishAllReduce", finish) if ticket else ("AllReduce", whole)
            types, gradient = [x.dtype for x in inputs], self._sum_gradient(len(ticket))
            results.update(
                zip(bucket, _op(name, kernel, ticket + inputs, types, _gradient=gradient))
            )
        return [_shaped(results[number], x.shape) for number, x in enumerate(tensors)]

    def broadcast(self, tensor: Tensor) -> Tensor:
        """Returns the chief's tensor. The others' must have its dtype and shape."""

        def kernel(values: list[Tensor]) -> list[Tensor]:
            (own,) = values
            label, is_chief = f"a broadcast of {_describe(values)}", self._group.rank == 0
            if own.dtype is dtypes.string:
                data = self.exchange_bytes(label, _serialized(own) if is_chief else b"")[0]
                return [raw.ParseTensor(bytes(data), own.dtype)]
            array = own._numpy_view()
            data = self.exchange_bytes(label, array.ravel().view(np.uint8) if is_chief else b"")[0]
            return [convert_to_tensor(np.frombuffer(data, array.dtype).reshape(array.shape))]

        return _shaped(_op("Broadcast", kernel, [tensor], [tensor.dtype])[0], tensor.shape)

    def gather(self, tensor: Tensor, axis: int) -> Tensor:
        """Returns the workers' tensors joined along `axis`, along which their sizes may differ."""
        rank = tensor.shape.rank
        if rank is not None and not -rank <= axis < rank:
            message = f"A tensor of shape {tensor.shape} cannot be gathered along axis {axis}."
            raise errors.InvalidArgumentError(None, None, message)

        def kernel(values: list[Tensor]) -> list[Tensor]:
            label = f"a gather of {values[0].dtype.name} along axis {axis}"
            parts = self.exchange_bytes(label, _serialized(values[0]))
            return [raw.ConcatV2([raw.ParseTensor(bytes(x), values[0].dtype) for x in parts], axis)]

        dims = None if rank is None else tensor.shape.as_list()
        if dims is not None:
            dims[axis] = None
        return _shaped(_op("AllGather", kernel, [tensor], [tensor.dtype])[0], dims)


def _serialized(tensor: Tensor) -> bytes:
    return raw.SerializeTensor(tensor).numpy()


def _shaped(result: Tensor, shape: Any) -> Tensor:
    """An op says it, so that compiling knows the shape too."""
    return result if _core.executing_eagerly() else raw.EnsureShape(result, shape)
