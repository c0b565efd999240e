"""Values that have a part for each replica."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from tensorflow.python.distribute import scopes
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.operators import Operand
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.type_spec import TypeSpec, type_spec_from_value
from tensorflow.python.structure import nest


class DistributedValues:
    """One value for each local replica. `Strategy.experimental_local_results` unpacks it."""

    def __init__(self, values: Iterable[Any]) -> None:
        self.values = tuple(values)

    @property
    def _values(self) -> tuple[Any, ...]:
        """The name under which libraries such as Sonnet look for the parts."""
        return self.values

    def __repr__(self) -> str:
        parts = ",\n".join(f"  {number}: {value!r}" for number, value in enumerate(self.values))
        return f"{type(self).__name__}:{{\n{parts}\n}}"


class PerReplica(DistributedValues, CompositeTensor):
    """Values that may differ from one replica to the next."""

    @property
    def _type_spec(self) -> PerReplicaSpec:
        return PerReplicaSpec(*map(type_spec_from_value, self.values))


class PerReplicaSpec(TypeSpec):
    """Describes `PerReplica` values by the spec of each part."""

    def __init__(self, *value_specs: Any) -> None:
        self._value_specs = value_specs

    @property
    def value_type(self) -> Any:
        """The class of the values."""
        return PerReplica

    def _serialize(self) -> tuple[Any, ...]:
        return self._value_specs

    @property
    def _component_specs(self) -> tuple[Any, ...]:
        return self._value_specs

    def _to_components(self, value: Any) -> tuple[Any, ...]:
        return tuple(
            part if part is None or isinstance(part, CompositeTensor) else convert_to_tensor(part)
            for part in value.values
        )

    def _from_components(self, components: Any) -> Any:
        return self.value_type(components)


class Mirrored(Operand, DistributedValues, CompositeTensor):
    """Equal values on several devices. It can be used as one of them."""

    __repr__ = DistributedValues.__repr__

    @property
    def _type_spec(self) -> PerReplicaSpec:
        return _MirroredSpec(*map(type_spec_from_value, self.values))

    def _current(self) -> Any:
        return select(self, scopes.current_mode().copy or 0)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "values":
            raise AttributeError(name)
        return getattr(self._current(), name)

    def __getitem__(self, key: Any) -> Any:
        return self._current()[key]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.__tf_tensor__().__array__(dtype, copy)

    def __tf_tensor__(self, dtype: Any = None, name: str | None = None) -> Tensor:
        return convert_to_tensor(self._current())


class _MirroredSpec(PerReplicaSpec):
    @property
    def value_type(self) -> Any:
        return Mirrored


def container_of(value: Any) -> Any:
    """Returns the distributed variable of which `value` is a copy, or else `value`."""
    container = getattr(value, "_distributed_container", lambda: None)()
    return value if container is None else container


def _has_parts(structure: Any) -> bool:
    return any(isinstance(leaf, DistributedValues) for leaf in nest.flatten(structure))


def select(structure: Any, index: int) -> Any:
    """Returns one local replica's part of a structure."""

    def part(leaf: Any) -> Any:
        if not isinstance(leaf, DistributedValues):
            return leaf
        return leaf.values[0 if len(leaf.values) == 1 else index]

    return nest.map_structure(part, structure) if _has_parts(structure) else structure


def select_arguments(structure: Any, index: int) -> Any:
    """Like `select`, but variables stay whole, so that writes to them are still aggregated."""

    def part(leaf: Any) -> Any:
        return select(leaf, index) if isinstance(leaf, CompositeTensor) else leaf

    return nest.map_structure(part, structure) if _has_parts(structure) else structure


def unpack(structure: Any) -> tuple[Any, ...]:
    """Returns each local replica's part, or the structure alone if it has no parts."""
    leaves = nest.flatten(structure)
    counts = [len(leaf.values) for leaf in leaves if isinstance(leaf, DistributedValues)]
    return tuple(select(structure, index) for index in range(max(counts, default=1)))


def regroup(structures: Sequence[Any], kind: type = PerReplica) -> Any:
    """Returns one structure whose leaves hold those of all. What they share stays as it is."""

    def merge(*leaves: Any) -> Any:
        first = container_of(leaves[0])
        return first if all(container_of(leaf) is first for leaf in leaves) else kind(leaves)

    if all(structure is structures[0] for structure in structures):
        return structures[0]
    return nest.map_structure(merge, *structures)
