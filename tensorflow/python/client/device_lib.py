"""The older way to list the devices."""

from __future__ import annotations

from typing import NamedTuple

from tensorflow.python.devices.inventory import list_logical_devices


class DeviceAttributes(NamedTuple):
    """A device. As in TensorFlow, a CPU has no description."""

    name: str
    device_type: str
    physical_device_desc: str = ""


def list_local_devices(session_config: object = None) -> list[DeviceAttributes]:
    """Returns the devices on which ops can be placed."""
    if session_config is not None:
        raise NotImplementedError("`session_config` is not supported: use `tf.config`.")
    return [DeviceAttributes(*device) for device in list_logical_devices()]
