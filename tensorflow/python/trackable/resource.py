"""Objects that own a resource other than a variable, such as a lookup table."""

from __future__ import annotations

import contextlib
import copy
from typing import Any

from tensorflow.python.devices.placement import on_device
from tensorflow.python.framework.tensor import EagerTensor
from tensorflow.python.framework.trace_state import init_scope
from tensorflow.python.trackable.base import SaveType, Trackable


class CapturableResource(Trackable):
    """The owner of a resource handle that functions may capture.

    A saved model holds `_create_resource`, `_initialize` and `_destroy_resource` as functions,
    and its loader runs the first two to make the resource again.
    """

    _resource_handle: Any = None
    _resource_device = ""

    def __init__(self, device: str = "") -> None:
        self._resource_device = device

    def _create_resource(self) -> Any:
        """Makes the resource, and returns its handle."""
        raise NotImplementedError(f"{type(self).__name__} must define _create_resource.")

    def _initialize(self) -> Any:
        """Fills the resource. By default there is nothing to do."""

    def _destroy_resource(self) -> Any:
        """Frees what the last reference to the handle does not."""

    def _create_on_device(self) -> Any:
        with on_device(self._resource_device):
            return self._create_resource()

    @property
    def resource_handle(self) -> Any:
        """The handle, which is made on first use."""
        if self._resource_handle is None:
            with init_scope():  # It outlives the function that first uses it.
                self._resource_handle = self._create_on_device()
        return self._resource_handle

    def _trackable_children(
        self, save_type: str = SaveType.CHECKPOINT, cache: Any = None, **kwargs: Any
    ) -> dict[str, Any]:
        children = super()._trackable_children(save_type, cache, **kwargs)
        if save_type != SaveType.SAVEDMODEL:
            return children
        from tensorflow.python.function.function import function

        def create() -> Any:
            return self._create_resource()

        # Loaders expect a result from each function.
        def initialize() -> int:
            self._initialize()
            return 1

        def destroy() -> int:
            self._destroy_resource()
            return 1

        steps = {
            "_create_resource": create,
            "_initialize": initialize,
            "_destroy_resource": destroy,
        }
        for name, step in steps.items():
            children[name] = function(step, input_signature=[], autograph=False)
        return children

    def _export_to_saved_model_graph(
        self, object_map: Any = None, tensor_map: Any = None, options: Any = None, **kwargs: Any
    ) -> list[Any]:
        twin = object_map[self] = copy.copy(self)
        twin._resource_handle = tensor_map[self.resource_handle] = twin._create_on_device()
        return [self.resource_handle]

    def __del__(self) -> None:
        from_eager_mode = isinstance(self._resource_handle, EagerTensor)
        if from_eager_mode and type(self)._destroy_resource is not _NOTHING_TO_DESTROY:
            # The interpreter may be half gone, and nobody is left to hear of a failure.
            with contextlib.suppress(Exception), init_scope():
                self._destroy_resource()


_NOTHING_TO_DESTROY = CapturableResource._destroy_resource


class TrackableResource(CapturableResource):
    """The base for a resource of one's own that `tf.saved_model.save` keeps.

    Define `_create_resource` and, if needed, `_initialize` and `_destroy_resource`.
    """
