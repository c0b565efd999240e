"""The strategy that has one replica, on a device of its own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.devices import placement
from tensorflow.python.distribute.default_strategy import SingleReplicaExtended
from tensorflow.python.distribute.extended import Function
from tensorflow.python.distribute.strategy import Strategy
from tensorflow.python.framework.device_spec import canonical_name


class _OneDeviceExtended(SingleReplicaExtended):
    def __init__(self, container_strategy: Strategy, device: str) -> None:
        super().__init__(container_strategy)
        self._device = canonical_name(getattr(device, "name", device))

    @property
    def worker_devices(self) -> tuple[str, ...]:
        return (self._device,)

    def _create_variable(self, next_creator: Function, **kwargs: Any) -> Any:
        with placement.device(self._device):
            variable = next_creator(**kwargs)
        variable._distribute_strategy = self._strategy
        return variable

    def _call_for_each_replica(self, fn: Function, args: Any, kwargs: Any) -> Any:
        with placement.device(self._device):
            return super()._call_for_each_replica(fn, args, kwargs)

    def _update(self, var: Any, fn: Function, args: Any, kwargs: Any) -> Sequence[Any]:
        with placement.device(self._device):
            return super()._update(var, fn, args, kwargs)


class OneDeviceStrategy(Strategy):
    """Keeps the variables of its scope, and runs its one replica, on the given device."""

    def __init__(self, device: str) -> None:
        super().__init__(_OneDeviceExtended(self, device))
