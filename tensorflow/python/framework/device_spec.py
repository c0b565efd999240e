"""Device names, in whole or in part."""

from __future__ import annotations

from typing import Any, Self

from tensorflow.python.framework.text import as_str_any

_FIELDS = ("job", "replica", "task", "device_type", "device_index")
# The types that may be written without "device:", as in "/gpu:0".
_SHORT_TYPES = ("CPU", "GPU", "TPU", "CUSTOM", "EPU")


def _parse(spec: str | None) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for part in filter(None, (spec or "").split("/")):
        key, *values = part.split(":")
        if key in _FIELDS[:3] and len(values) == 1:
            fields[key] = values[0]
            continue
        if key.upper() in _SHORT_TYPES and len(values) <= 1:
            values = [key.upper(), *values]
        elif key != "device" or len(values) != 2:
            raise ValueError(f"Unknown attribute {key!r} in the device spec {spec!r}.")
        if "device_type" in fields:
            raise ValueError(f"Multiple device types are not allowed in the device spec {spec!r}.")
        fields["device_type"] = values[0]
        if values[1:] not in ([], ["*"]):
            fields["device_index"] = values[1]
    return fields


class DeviceSpec:
    """The parts of a name like `/job:worker/replica:0/task:1/device:GPU:0`. Any may be None."""

    __slots__ = ("_parts",)

    def __init__(
        self,
        job: str | None = None,
        replica: int | None = None,
        task: int | None = None,
        device_type: str | None = None,
        device_index: int | None = None,
    ) -> None:
        if device_type in ("cpu", "gpu"):
            device_type = device_type.upper()
        self._parts = (
            None if job is None else as_str_any(job),
            None if replica is None else int(replica),
            None if task is None else int(task),
            None if device_type is None else as_str_any(device_type),
            None if device_index is None else int(device_index),
        )

    @property
    def job(self) -> str | None:
        """The name of the job."""
        return self._parts[0]

    @property
    def replica(self) -> int | None:
        """The replica's number within the job."""
        return self._parts[1]

    @property
    def task(self) -> int | None:
        """The task's number within the replica."""
        return self._parts[2]

    @property
    def device_type(self) -> str | None:
        """The kind of device, such as "CPU"."""
        return self._parts[3]

    @property
    def device_index(self) -> int | None:
        """The device's number among those of its kind."""
        return self._parts[4]

    @classmethod
    def from_string(cls, spec: str) -> Self:
        """Parses a device name."""
        return cls(**_parse(spec))

    def parse_from_string(self, spec: str) -> Self:
        """Parses a device name into a new spec, leaving this one as it is."""
        return self.from_string(spec)

    def to_string(self) -> str:
        """Returns the canonical name, without the parts that are None."""
        name = "".join(
            f"/{field}:{part}" for field, part in zip(_FIELDS[:3], self._parts) if part is not None
        )
        if self.device_type is None:
            return name
        index = "*" if self.device_index is None else self.device_index
        return f"{name}/device:{self.device_type}:{index}"

    def replace(self, **kwargs: Any) -> Self:
        """Returns a copy in which the named parts are changed."""
        parts: dict[str, Any] = dict(zip(_FIELDS, self._parts)) | kwargs
        return type(self)(**parts)

    def make_merged_spec(self, dev: DeviceSpec) -> Self:
        """Returns a copy with every part that `dev` gives taken from it."""
        given = {field: part for field, part in zip(_FIELDS, dev._parts) if part is not None}
        return self.replace(**given)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DeviceSpec) and self.to_string() == other.to_string()

    def __hash__(self) -> int:
        return hash(self.to_string())

    def __repr__(self) -> str:
        parts = ", ".join(f"{field}={part}" for field, part in zip(_FIELDS, self._parts))
        return f"<DeviceSpec({parts})>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._parts


def canonical_name(name: str | None) -> str:
    """The full name of a device, with the local machine's first CPU for what is left out."""
    default = DeviceSpec.from_string("/job:localhost/replica:0/task:0/device:CPU:0")
    return default.make_merged_spec(DeviceSpec.from_string(name or "")).to_string()
