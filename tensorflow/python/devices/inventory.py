"""The machine's devices, and the logical devices that they are divided into."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from tensorflow.python.bindings import _core


class PhysicalDevice(NamedTuple):
    """A device of the machine."""

    name: str
    device_type: str


class LogicalDevice(NamedTuple):
    """A device on which ops can be placed."""

    name: str
    device_type: str


class LogicalDeviceConfiguration(NamedTuple):
    """The settings of one logical device. A CPU takes none."""

    memory_limit: float | None = None
    experimental_priority: int | None = None
    experimental_device_ordinal: int | None = None


_CPU = PhysicalDevice("/physical_device:CPU:0", "CPU")
_configurations: dict[PhysicalDevice, list[LogicalDeviceConfiguration]] = {}


def _of_type(devices: list[Any], device_type: str | None) -> list[Any]:
    return [device for device in devices if device_type in (None, device.device_type)]


def require_known(device: PhysicalDevice) -> None:
    """Raises ValueError unless the machine has this device."""
    if device not in list_physical_devices():
        raise ValueError(f"Unrecognized device: {device!r}")


def list_physical_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """Returns the machine's devices, or those of one type."""
    return _of_type([_CPU], device_type)


def list_logical_devices(device_type: str | None = None) -> list[LogicalDevice]:
    """Returns the devices on which ops can be placed, or those of one type."""
    devices = [LogicalDevice(f"/device:{d.type}:{d.index}", d.type) for d in _core.devices()]
    return _of_type(devices, device_type)


def get_visible_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """Returns the physical devices that the runtime may use."""
    return list_physical_devices(device_type)


def set_visible_devices(devices: Any, device_type: str | None = None) -> None:
    """Limits the runtime to `devices`, among those of `device_type`. The CPU cannot be hidden."""
    chosen = [devices] if isinstance(devices, PhysicalDevice) else list(devices)
    for device in chosen:
        require_known(device)
    if device_type in (None, "CPU") and _CPU not in chosen:
        raise ValueError("The CPU cannot be hidden. To hide the GPUs, pass device_type='GPU'.")


def get_logical_device_configuration(
    device: PhysicalDevice,
) -> list[LogicalDeviceConfiguration] | None:
    """Returns how a physical device is divided, or None if it is not."""
    require_known(device)
    return _configurations.get(device)


def set_logical_device_configuration(
    device: PhysicalDevice, logical_devices: Sequence[LogicalDeviceConfiguration]
) -> None:
    """Divides the CPU into logical devices, which share its memory and its threads."""
    require_known(device)
    if not logical_devices or any(c != LogicalDeviceConfiguration() for c in logical_devices):
        raise ValueError(
            "A CPU takes one or more configurations, with no limit, priority or ordinal."
        )
    if len(logical_devices) < len(list_logical_devices(device.device_type)):
        raise RuntimeError("Logical devices cannot be removed once they exist.")
    _core.ensure_cpus(len(logical_devices))
    _configurations[device] = list(logical_devices)


def _require_cpu(device: str) -> None:
    if _core.find_device(device) is None:
        raise ValueError(f"No matching devices found for '{device}'")


def get_memory_info(device: str) -> dict[str, int]:
    """Returns the `current` and `peak` bytes in tensors of 16 KiB or more, on all the CPUs."""
    _require_cpu(device)
    current, peak, _ = _core.memory_stats()
    return {"current": current, "peak": peak}


def reset_memory_stats(device: str) -> None:
    """Lowers the recorded peak to the memory now in use."""
    _require_cpu(device)
    _core.reset_peak_memory()


def get_memory_usage(device: str) -> int:
    """Returns the `current` bytes of `get_memory_info`."""
    return get_memory_info(device)["current"]
