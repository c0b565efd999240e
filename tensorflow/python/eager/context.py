"""The state of eager execution, in the form in which Keras and Sonnet ask for it."""

from __future__ import annotations

from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.devices.execution import async_clear_error as async_clear_error
from tensorflow.python.devices.execution import async_scope as async_scope
from tensorflow.python.devices.execution import async_wait as async_wait
from tensorflow.python.devices.placement import requested_device
from tensorflow.python.framework.context import executing_eagerly as executing_eagerly
from tensorflow.python.framework.device_spec import DeviceSpec


class Context:
    """A view of the calling thread's state."""

    executing_eagerly = staticmethod(executing_eagerly)

    @property
    def device_name(self) -> str:
        """The device that `tf.device` chose, or the empty string."""
        return requested_device()

    @property
    def device_spec(self) -> DeviceSpec:
        """The same device, taken apart."""
        return DeviceSpec.from_string(self.device_name)

    def clear_kernel_cache(self) -> None:
        """Drops what eager kernels keep between calls, which restarts seeded random streams."""
        _core.clear_kernel_states()


def context() -> Context:
    """Returns the view."""
    return Context()


def eager_mode() -> Any:
    """Returns a block whose ops run at once, even while a graph is being built."""
    return _core.TraceScope(None)


def _reset_context() -> None:
    """What tests call to configure devices again. CPUs can be added at any time, and stay."""
    context().clear_kernel_cache()
