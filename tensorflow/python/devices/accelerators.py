"""The probes and settings with which programs prepare for a GPU."""

from __future__ import annotations

from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.devices import inventory

_memory_growth: dict[inventory.PhysicalDevice, bool] = {}


def is_built_with_cuda() -> bool:
    """Whether this build can use NVIDIA GPUs."""
    return _core.has_gpu_backend()


def is_built_with_rocm() -> bool:
    """Whether this build can use AMD GPUs."""
    return False


def is_built_with_xla() -> bool:
    """False: functions are compiled by Rillflow's own compiler."""
    return False


def is_built_with_gpu_support() -> bool:
    """Whether this build can use any kind of GPU."""
    return is_built_with_cuda() or is_built_with_rocm()


def is_cpu_target_available(target: str) -> bool:
    """Whether this build has kernels for "x86", "aarch64", "arm" or "ppc"."""
    import platform

    machines = {"x86": "x86_64", "aarch64": "aarch64", "arm": "armv7l", "ppc": "ppc64le"}
    if target not in machines:
        raise AssertionError(f"Unknown CPU target: {target}")
    return platform.machine() == machines[target]


def gpu_device_name() -> str:
    """The name of the first GPU, or an empty string."""
    return next((device.name for device in inventory.list_logical_devices("GPU")), "")


def is_gpu_available(
    cuda_only: bool = False, min_cuda_compute_capability: tuple[int, int] | None = None
) -> bool:
    """Whether there is a GPU that meets these conditions."""
    if cuda_only and not is_built_with_cuda():
        return False
    least = tuple(min_cuda_compute_capability or ())
    return any(
        get_device_details(device).get("compute_capability", least) >= least
        for device in inventory.get_visible_devices("GPU")
    )


def get_device_details(device: inventory.PhysicalDevice) -> dict[str, Any]:
    """A GPU's `device_name` and `compute_capability`. Of the CPU, nothing is given."""
    inventory.require_known(device)
    if device.device_type != "GPU":
        return {}
    name, major, minor = _core.physical_gpus()[inventory.list_physical_devices("GPU").index(device)]
    return {"compute_capability": (major, minor), "device_name": name}


def get_memory_growth(device: inventory.PhysicalDevice) -> bool | None:
    """What `set_memory_growth` was last given for this GPU, or None."""
    inventory.require_known(device)
    if device.device_type != "GPU":
        raise ValueError(f"Memory growth is a setting of GPUs, not of {device.name}.")
    return _memory_growth.get(device)


def set_memory_growth(device: inventory.PhysicalDevice, enable: bool) -> None:
    """Notes the wish. Either way a GPU takes memory only as it is needed, never all at once."""
    inventory.require_known(device)
    if device.device_type != "GPU":
        raise ValueError(
            f"Cannot set memory growth to {enable} on {device.name}, which is not a GPU."
        )
    if inventory.get_logical_device_configuration(device):
        raise ValueError("Cannot set memory growth on device when virtual devices configured")
    _memory_growth[device] = bool(enable)


def enable_tensor_float_32_execution(enabled: bool) -> None:
    """Allows or forbids a GPU to round the factors of float32 products. The CPU never does."""
    _core.set_tensor_float_32(bool(enabled))


def tensor_float_32_execution_enabled() -> bool:
    """Whether a GPU may round the factors of float32 products."""
    return _core.tensor_float_32()
