"""What the cell wrappers have of a Keras 2 layer, which is what they are in TensorFlow."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.dtypes import as_dtype
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.module.module import Module
from tensorflow.python.ops.fill_ops import zeros
from tensorflow.python.random.stateful import uniform
from tensorflow.python.structure import nest
from tensorflow.python.variables.variable import (
    Variable,
    VariableAggregation,
    VariableSynchronization,
)


def _default_value(shape: list[int], dtype: Any) -> Any:
    """Glorot's uniform distribution for floats, and zeros for integers and booleans."""
    if dtype.is_integer or dtype.is_bool:
        return zeros(shape, dtype)
    if not dtype.is_floating:
        raise ValueError(f"A weight of dtype {dtype.name} needs an initializer.")
    fans = 2 * math.prod(shape) if len(shape) < 2 else math.prod(shape[:-2]) * sum(shape[-2:])
    limit = math.sqrt(6 / max(2, fans))
    return uniform(shape, -limit, limit, dtype)


def _as_callable(kind: str, value: Any) -> Any:
    if callable(value):
        return value
    import keras

    return getattr(keras, kind).get(value)


def _refuse_unknown(options: dict[str, Any], *known: str) -> None:
    if unknown := options.keys() - set(known):
        raise TypeError(f"Unknown keyword arguments: {', '.join(sorted(unknown))}.")


class _Additions:
    """What has been added to a layer and is no part of its checkpoint."""

    def __init__(self) -> None:
        self.is_in_call = False
        self.call_losses: list[Any] = []
        self.loss_functions: list[Callable[[], Any]] = []
        self.metrics: dict[str, Any] = {}


class LayerMethods(Module):
    """A layer around `cell`. A subclass defines `call`."""

    call: Callable[..., Any]
    supports_masking = False
    _added_weights: tuple[Any, ...] = ()

    def __init__(self, cell: Any, name: str | None = None) -> None:
        super().__init__(name)
        self.cell = cell
        self._additions = _Additions()

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        additions = self._additions
        additions.call_losses, additions.is_in_call = [], True
        try:
            return self.call(inputs, *args, **kwargs)
        finally:
            additions.is_in_call = False

    def apply(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """An older way to call the layer."""
        return self(inputs, *args, **kwargs)

    @property
    def weights(self) -> list[Any]:
        """The variables that were added to it, and then the cell's."""
        found = [*self._added_weights, *getattr(self.cell, "weights", self.variables)]
        return list({id(weight): weight for weight in found}.values())

    @property
    def trainable_weights(self) -> list[Any]:
        """Those of the weights that are trained."""
        return [weight for weight in self.weights if weight.trainable]

    @property
    def non_trainable_weights(self) -> list[Any]:
        """The other weights."""
        return [weight for weight in self.weights if not weight.trainable]

    def count_params(self) -> int:
        """Returns the number of elements in the weights."""
        return sum(math.prod(weight.shape) for weight in self.weights)

    def get_weights(self) -> list[Any]:
        """Returns the values of the weights, as NumPy arrays."""
        return [weight.numpy() for weight in self.weights]

    def set_weights(self, weights: Sequence[Any]) -> None:
        """Assigns values like those of `get_weights`."""
        for variable, value in list(zip(self.weights, weights, strict=True)):
            variable.assign(value)

    def add_weight(
        self,
        name: str | None = None,
        shape: Any = None,
        dtype: Any = None,
        initializer: Any = None,
        regularizer: Any = None,
        trainable: bool | None = None,
        constraint: Any = None,
        use_resource: bool | None = None,
        synchronization: Any = VariableSynchronization.AUTO,
        aggregation: Any = VariableAggregation.NONE,
        **kwargs: Any,
    ) -> Any:
        """Makes a variable of the layer. Keras looks up the functions that are given by name."""
        _refuse_unknown(kwargs, "caching_device")
        if use_resource is False:
            raise NotImplementedError("use_resource=False is not supported: all are resources.")
        if trainable and synchronization == VariableSynchronization.ON_READ:
            raise ValueError("A weight that is synchronized ON_READ cannot be trainable.")
        sizes, dtype = TensorShape(() if shape is None else shape), as_dtype(dtype or "float32")
        make = _as_callable("initializers", _default_value if initializer is None else initializer)
        penalty = regularizer and _as_callable("regularizers", regularizer)
        weight = Variable(
            lambda: make(sizes.as_list(), dtype=dtype),
            trainable,
            name=name,
            dtype=dtype,
            constraint=constraint and _as_callable("constraints", constraint),
            synchronization=synchronization,
            aggregation=aggregation,
            **kwargs,
        )
        self._added_weights = (*self._added_weights, weight)
        if penalty:
            self.add_loss(lambda: penalty(weight))
        return weight

    def add_variable(self, *args: Any, **kwargs: Any) -> Any:
        """An older name for `add_weight`."""
        return self.add_weight(*args, **kwargs)

    def add_loss(self, losses: Any, **kwargs: Any) -> None:
        """Adds functions to `losses`, or inside `call` tensors, which last until the next call."""
        _refuse_unknown(kwargs, "inputs")
        for loss in nest.flatten(losses):
            if callable(loss):
                self._additions.loss_functions.append(loss)
            elif loss is not None:
                if not self._additions.is_in_call:
                    raise ValueError("Outside `call`, a loss must be a function of no arguments.")
                self._additions.call_losses.append(loss)

    @property
    def losses(self) -> list[Any]:
        """The current values of the added losses, and then the cell's."""
        own = [*self._additions.call_losses, *(loss() for loss in self._additions.loss_functions)]
        tensors = [convert_to_tensor(x, dtype_hint="float32") for x in own if x is not None]
        return [*tensors, *getattr(self.cell, "losses", ())]

    def get_losses_for(self, inputs: Any) -> list[Any]:
        """Returns `losses`, whatever the inputs are, as TensorFlow does."""
        return self.losses

    def add_metric(self, value: Any, name: str | None = None, **kwargs: Any) -> None:
        """Inside `call`, adds `value` to the Keras mean of that name in `metrics`."""
        _refuse_unknown(kwargs, "aggregation")
        if name is None or not self._additions.is_in_call:
            raise ValueError("A metric needs a name, and can only be added inside `call`.")
        if kwargs.get("aggregation") not in (None, "mean"):
            raise ValueError("The only aggregation of a metric is 'mean'.")
        import keras

        if name not in self._additions.metrics:
            self._additions.metrics[name] = keras.metrics.Mean(name=name)
        self._additions.metrics[name].update_state(value)

    @property
    def metrics(self) -> list[Any]:
        """The added metrics, and then the cell's."""
        return [*self._additions.metrics.values(), *getattr(self.cell, "metrics", ())]

    def add_update(self, updates: Any, inputs: Any = None) -> None:
        """Calls those of the updates that are functions. The others have been made already."""
        for update in filter(callable, nest.flatten(updates)):
            update()

    def get_updates_for(self, inputs: Any) -> list[Any]:
        """Returns the updates that are still to be run: none, since `add_update` runs them."""
        return []

    def finalize_state(self) -> None:
        """A hook for subclasses that derive state from their weights. A wrapper has none."""

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        """Returns the output's mask. Only a layer that sets `supports_masking` takes one."""
        if self.supports_masking:
            return mask
        if any(part is not None for part in nest.flatten(mask)):
            raise TypeError(f"The layer {self.name} does not support masking, but got a mask.")
        return None

    def compute_output_shape(self, input_shape: Any) -> Any:
        """Is left to subclasses, as in TensorFlow."""
        raise NotImplementedError(
            f"The shapes that {self.name} returns depend on the state as well as on the input. "
            "Use `output_size` and `state_size`, or define `compute_output_shape` in a subclass."
        )

    def compute_output_signature(self, input_signature: Any) -> Any:
        """Returns specs with the shapes of `compute_output_shape` and the first input's dtype."""
        specs = nest.flatten(input_signature)
        if not all(isinstance(spec, TensorSpec) for spec in specs):
            raise TypeError(f"A signature must be made of TensorSpecs, not {input_signature!r}.")
        shapes = self.compute_output_shape(nest.map_structure(lambda s: s.shape, input_signature))
        return nest.map_structure(lambda shape: TensorSpec(shape, specs[0].dtype), shapes)

    def get_input_at(self, node_index: int) -> NoReturn:
        """Raises, as its kin do: only a layer of a functional Keras 2 model has nodes."""
        raise RuntimeError(
            f"The layer {self.name} has no node {node_index}. Nodes record the calls in a "
            "functional Keras 2 model, and a cell wrapper cannot be a layer of one."
        )

    get_input_mask_at = get_input_shape_at = get_input_at
    get_output_at = get_output_mask_at = get_output_shape_at = get_input_at
