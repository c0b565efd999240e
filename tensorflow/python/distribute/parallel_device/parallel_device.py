"""Running the same eager ops on several devices, each with data of its own."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Sequence
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.devices.placement import device
from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import constant, convert_to_tensor
from tensorflow.python.framework.device_spec import DeviceSpec
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.structure import nest
from tensorflow.python.variables.resource_variable import is_resource_variable

_numbers = itertools.count()
_by_name: weakref.WeakValueDictionary[str, ParallelDevice] = weakref.WeakValueDictionary()


def unpack(tensor: Any) -> list[Any]:
    """Returns the components of a tensor that lies on any parallel device."""
    owner = _by_name.get(tensor.device)
    if owner is None:
        raise ValueError(f"{tensor.device} is not a parallel device.")
    return owner.unpack(tensor)


def _find(name: str) -> Any:
    spec = DeviceSpec.from_string(name)
    is_local = spec.job in (None, "localhost") and not spec.replica and not spec.task
    found = _core.find_device(f"{spec.device_type or 'CPU'}:{spec.device_index or 0}")
    if found is None or not is_local:
        raise ValueError(f"There is no device {name} to be a component.")
    return found


def _tensors_of(structure: Any) -> Any:
    """Returns the structure with its variables read."""

    def read(leaf: Any) -> Tensor:
        if isinstance(leaf, Tensor):
            return leaf
        raise ValueError(f"Expected a tensor, but got {leaf!r}. Use tf.constant on plain data.")

    values = nest.map_structure(
        lambda leaf: convert_to_tensor(leaf) if is_resource_variable(leaf) else leaf, structure
    )
    return nest.map_structure(read, values, expand_composites=True)


def _require_eager() -> None:
    if not _core.executing_eagerly():
        raise NotImplementedError(
            "A ParallelDevice cannot be used inside `tf.function`. Call the function in its scope."
        )


class ParallelDevice:
    """A device scope in which each op runs on all the devices named in `components`.

    Its tensors and variables have a value for each of them. Constants made in the scope are given
    to all, and any other tensor must be packed first.
    """

    def __init__(self, components: Sequence[str]) -> None:
        devices = [_find(name) for name in components]
        if not devices:
            raise ValueError("ParallelDevice requires at least one component.")
        self.components = tuple(each.name for each in devices)
        self._name = _core.add_parallel_device(next(_numbers), devices)
        self._scope = device(self._name)
        self._device_ids: Tensor | None = None
        _by_name[self._name] = self

    def pack(self, tensors: Sequence[Any]) -> Any:
        """Joins a tensor, or a structure of them, for each component. Variables are read."""
        _require_eager()
        if len(tensors) != len(self.components):
            raise ValueError(
                f"Packing needs one tensor per component, which is {len(self.components)}, "
                f"but got {len(tensors)}."
            )
        with device(None):
            parts = _tensors_of(list(tensors))
        with self._scope:
            return nest.map_structure(
                lambda *leaves: raw.TPUReplicatedInput(leaves), *parts, expand_composites=True
            )

    def unpack(self, parallel_tensor: Any) -> list[Any]:
        """Splits a tensor, or a structure of them, into one for each component."""
        _require_eager()
        count = len(self.components)
        with self._scope:
            whole = _tensors_of(parallel_tensor)
            leaves = nest.flatten(whole, expand_composites=True)
            parts = [raw.TPUReplicatedOutput(leaf, count) for leaf in leaves]
        with device(None):
            return [
                nest.pack_sequence_as(whole, [part[i] for part in parts], expand_composites=True)
                for i in range(count)
            ]

    @property
    def device_ids(self) -> Tensor:
        """A parallel tensor that is 0 on the first component, 1 on the second, and so on."""
        if self._device_ids is None:
            with _core.TraceScope(None), device(None):
                self._device_ids = self.pack([constant(i) for i in range(len(self.components))])
        return self._device_ids

    def __enter__(self) -> ParallelDevice:
        _require_eager()
        self._scope.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._scope.__exit__(*exception)
