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
# None until some are chosen.
_visible_gpus: list[PhysicalDevice] | None = None


def _of_type(devices: list[Any], device_type: str | None) -> list[Any]:
    return [device for device in devices if device_type in (None, device.device_type)]


def require_known(device: PhysicalDevice) -> None:
    """Raises ValueError unless the machine has this device."""
    if device != _CPU and device not in list_physical_devices():
        raise ValueError(f"Unrecognized device: {device!r}")


def list_physical_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """Returns the machine's devices, or those of one type."""
    count = len(_core.physical_gpus()) if device_type in (None, "GPU") else 0
    gpus = [PhysicalDevice(f"/physical_device:GPU:{index}", "GPU") for index in range(count)]
    return _of_type([_CPU, *gpus], device_type)


def list_logical_devices(device_type: str | None = None) -> list[LogicalDevice]:
    """Returns the devices on which ops can be placed, or those of one type."""
    devices = [LogicalDevice(f"/device:{d.type}:{d.index}", d.type) for d in _core.devices()]
    return _of_type(devices, device_type)


def get_visible_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """Returns the physical devices that the runtime may use."""
    if _visible_gpus is None:
        return list_physical_devices(device_type)
    return _of_type([_CPU, *_visible_gpus], device_type)


def _lay_out_gpus(
    visible: list[PhysicalDevice],
    configurations: dict[PhysicalDevice, list[LogicalDeviceConfiguration]],
    what: str,
) -> None:
    parts = [
        (part, list_physical_devices("GPU").index(gpu))
        for gpu in visible
        for part in configurations.get(gpu, [LogicalDeviceConfiguration()])
    ]
    parts.sort(key=lambda pair: pair[0].experimental_device_ordinal or 0)
    layout = [
        (index, int((part.memory_limit or 0) * 2**20), part.experimental_priority or 0)
        for part, index in parts
    ]
    if not _core.set_logical_gpus(layout):
        raise RuntimeError(f"{what} cannot be modified after being initialized")


def set_visible_devices(devices: Any, device_type: str | None = None) -> None:
    """Limits the runtime to `devices`, among those of `device_type`. The CPU cannot be hidden.

    GPUs can be hidden only until the first tensor is made.
    """
    global _visible_gpus
    chosen = [devices] if isinstance(devices, PhysicalDevice) else list(devices)
    for device in chosen:
        require_known(device)
    if device_type in (None, "CPU") and _CPU not in chosen:
        raise ValueError("The CPU cannot be hidden. To hide the GPUs, pass device_type='GPU'.")
    gpus = list(dict.fromkeys(_of_type(chosen, "GPU")))
    if device_type in (None, "GPU") and gpus != get_visible_devices("GPU"):
        _lay_out_gpus(gpus, _configurations, "Visible devices")
        _visible_gpus = gpus


def get_logical_device_configuration(
    device: PhysicalDevice,
) -> list[LogicalDeviceConfiguration] | None:
    """Returns how a physical device is divided, or None if it is not."""
    require_known(device)
    return _configurations.get(device)


def set_logical_device_configuration(
    device: PhysicalDevice, logical_devices: Sequence[LogicalDeviceConfiguration]
) -> None:
    """Divides a device into logical ones.

    Those of the CPU share its memory and its threads. Those of a GPU each have a stream and a
    `memory_limit` in MiB, and can be chosen only until the first tensor is made.
    """
    require_known(device)
    parts = list(logical_devices)
    if device.device_type == "GPU":
        if not parts or any((part.memory_limit or 0) * 2**20 < 1 for part in parts):
            raise ValueError("Setting memory limit is required for GPU virtual devices")
        if parts != _configurations.get(device):
            wanted = {**_configurations, device: parts}
            _lay_out_gpus(get_visible_devices("GPU"), wanted, "Virtual devices")
    elif not parts or any(part != LogicalDeviceConfiguration() for part in parts):
        raise ValueError(
            "A CPU takes one or more configurations, with no limit, priority or ordinal."
        )
    elif _core.find_device(f"CPU:{len(parts)}"):
        raise RuntimeError("Logical devices cannot be removed once they exist.")
    else:
        _core.ensure_cpus(len(parts))
    _configurations[device] = parts


def _find(device: str) -> Any:
    found = _core.find_device(device)
    if found is None:
        raise ValueError(f"No matching devices found for '{device}'")
    return found


def get_memory_info(device: str) -> dict[str, int]:
    """Returns the `current` and `peak` bytes in tensors: a GPU's, or those of all the CPUs.

    On the CPUs, only tensors of 16 KiB or more count.
    """
    found = _find(device)
    current, peak, _ = (
        _core.gpu_memory_stats(found) if found.type == "GPU" else _core.memory_stats()
    )
    return {"current": current, "peak": peak}


def reset_memory_stats(device: str) -> None:
    """Lowers the recorded peak to the memory now in use."""
    found = _find(device)
    if found.type == "GPU":
        _core.reset_gpu_peak_memory(found)
    else:
        _core.reset_peak_memory()


def get_memory_usage(device: str) -> int:
    """Returns the `current` bytes of `get_memory_info`."""
    return get_memory_info(device)["current"]


def release_memory(device: str) -> None:
    """Gives the driver a GPU's memory that no tensor uses, for other libraries or processes."""
    found = _find(device)
    if found.type != "GPU":
        raise ValueError(f"Only a GPU's memory can be released, not that of '{device}'.")
    _core.release_gpu_memory(found)
