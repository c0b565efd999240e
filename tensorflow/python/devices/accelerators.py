"""The probes and settings with which programs prepare for a GPU. This build has only the CPU."""

from __future__ import annotations

from typing import Any

from tensorflow.python.devices import inventory

_allows_tensor_float_32 = True


def is_built_with_cuda() -> bool:
    """Whether this build can use NVIDIA GPUs."""
    return False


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
    """What is known of a physical device's hardware. For the CPU that is nothing."""
    inventory.require_known(device)
    return {}


def get_memory_growth(device: inventory.PhysicalDevice) -> bool:
    """Whether a GPU takes memory only as it is needed. The CPU has no such setting."""
    inventory.require_known(device)
    raise ValueError(f"Memory growth is a setting of GPUs, not of {device.name}.")


def set_memory_growth(device: inventory.PhysicalDevice, enable: bool) -> None:
    """Makes a GPU take memory only as it is needed. The CPU has no such setting."""
    inventory.require_known(device)
    raise ValueError(f"Cannot set memory growth to {enable} on {device.name}, which is not a GPU.")


def enable_tensor_float_32_execution(enabled: bool) -> None:
    """Allows or forbids a GPU to round the factors of float32 products. The CPU never does."""
    global _allows_tensor_float_32
    _allows_tensor_float_32 = bool(enabled)


def tensor_float_32_execution_enabled() -> bool:
    """Whether a GPU may round the factors of float32 products."""
    return _allows_tensor_float_32
