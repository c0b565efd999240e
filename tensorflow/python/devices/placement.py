"""Choosing the device on which ops run."""

from __future__ import annotations

import contextlib
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import errors
from tensorflow.python.framework.device_spec import DeviceSpec

# In the order of the runtime's numbers.
_POLICIES = ("explicit", "warn", "silent", "silent_for_int32")


def _resolve(name: str | None) -> Any:
    if not name:
        return None
    outer = _core.scope_device()
    spec = DeviceSpec.from_string(name)
    kind = spec.device_type or (outer or _core.find_device("GPU:0") or _core.devices()[0]).type
    inherited = outer.index if outer and kind == outer.type else 0
    index = inherited if spec.device_index is None else spec.device_index
    is_local = spec.job in (None, "localhost") and not spec.replica and not spec.task
    found = _core.find_device(f"{kind}:{index}") if is_local else None
    if found is not None or (is_local and _core.soft_placement()):
        return found
    known = ", ".join(device.name for device in _core.devices())
    raise errors.InvalidArgumentError(None, None, f"There is no device {name}. There are: {known}")


class _DeviceScope:
    def __init__(self, name: str | None) -> None:
        self._name = name
        self._outer: list[Any] = []

    def __enter__(self) -> None:
        inner = _resolve(self._name)
        self._outer.append(_core.scope_device())
        _core.set_scope_device(inner)

    def __exit__(self, *exception: object) -> None:
        _core.set_scope_device(self._outer.pop())


def device(device_name: Any) -> _DeviceScope:
    """Returns a block whose ops run on the named device, such as "/CPU:1".

    Under soft placement, which is the default, a device that does not exist means the first GPU or,
    if there is none, the first CPU.
    """
    if isinstance(device_name, DeviceSpec):
        device_name = device_name.to_string()
    device_name = getattr(device_name, "name", device_name)
    if callable(device_name):
        raise RuntimeError("tf.device does not support functions.")
    if device_name is not None and not isinstance(device_name, str):
        raise ValueError(f"Expected a device name, but got {device_name!r}.")
    return _DeviceScope(device_name)


def on_device(name: str | None) -> Any:
    """Returns a block for the device of that name or, without a name, for whichever is current."""
    return device(name) if name else contextlib.nullcontext()


def get_soft_device_placement() -> bool:
    """Whether an op falls back to the CPU when its device is missing or cannot run it."""
    return _core.soft_placement()


def set_soft_device_placement(enabled: bool) -> None:
    """Sets whether an op falls back to the CPU when its device is missing or cannot run it."""
    _core.set_soft_placement(bool(enabled))


def get_log_device_placement() -> bool:
    """Whether each eager op's device is written to standard error."""
    return _core.log_placement()


def set_log_device_placement(enabled: bool) -> None:
    """Sets whether each eager op's device is written to standard error."""
    _core.set_log_placement(bool(enabled))


def requested_device() -> str:
    """Returns the name of the device that the innermost `tf.device` chose, or the empty string."""
    chosen = _core.scope_device()
    return "" if chosen is None else chosen.name


def get_device_policy() -> str:
    """What happens when an op's input is on another device than the op."""
    return _POLICIES[_core.placement_policy()]


def set_device_policy(device_policy: str | None) -> None:
    """Sets whether this thread's ops copy such inputs, warn of them or fail. None is "silent"."""
    if device_policy not in (None, *_POLICIES):
        raise ValueError(f"The device policy must be one of {_POLICIES}, not {device_policy!r}.")
    _core.set_placement_policy(_POLICIES.index(device_policy or "silent"))
