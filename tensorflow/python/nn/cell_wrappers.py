"""Recurrent cells that add something to another cell, such as one of Keras's."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self

from tensorflow.python.devices.placement import device as device_scope
from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.nn.layer_methods import LayerMethods
from tensorflow.python.ops.fill_ops import zeros
from tensorflow.python.random.dropout import dropout
from tensorflow.python.random.stateful import uniform
from tensorflow.python.structure import nest

_ROLES = ("input", "state", "output")


def _shape_of_size(size: Any, batch_size: TensorLike) -> list[Any]:
    return [batch_size, *TensorShape(size).as_list()]


class _CellWrapper(LayerMethods):
    """Passes everything on to `cell`. A subclass changes `call`."""

    def __init__(self, cell: Any, settings: dict[str, Any], name: str | None = None) -> None:
        super().__init__(cell, name)
        self._settings = settings

    @property
    def state_size(self) -> Any:
        """The sizes of the cell's states."""
        return self.cell.state_size

    @property
    def output_size(self) -> Any:
        """The size of the cell's output."""
        return self.cell.output_size

    def build(self, inputs_shape: Any) -> None:
        """Lets the cell make its variables."""
        self.cell.build(inputs_shape)

    def zero_state(self, batch_size: TensorLike, dtype: Any) -> Any:
        """Returns states of zeros."""
        return nest.map_structure(
            lambda size: zeros(_shape_of_size(size, batch_size), dtype), self.state_size
        )

    def get_initial_state(
        self, inputs: Any = None, batch_size: Any = None, dtype: Any = None
    ) -> Any:
        """Returns states of zeros, for `inputs` or else for the given batch size and dtype."""
        if inputs is not None:
            batch_size, dtype = raw.Shape(inputs)[0], inputs.dtype
        return self.zero_state(batch_size, dtype or "float32")

    def call(self, inputs: Any, state: Any, **kwargs: Any) -> tuple[Any, Any]:
        """Takes one step, and returns the output and the new state."""
        return self.cell(inputs, state, **kwargs)

    def get_config(self) -> dict[str, Any]:
        """Returns what `from_config` needs to make a new wrapper around a new Keras cell."""
        cell = {"class_name": type(self.cell).__name__, "config": self.cell.get_config()}
        return {**self._settings, "cell": cell, "name": self.name}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Self:
        """Makes a wrapper from the result of `get_config`."""
        import keras

        cell = keras.layers.deserialize(config["cell"], custom_objects)
        return cls(**{**config, "cell": cell})


class DeviceWrapper(_CellWrapper):
    """Runs a cell on a device."""

    def __init__(self, cell: Any, device: Any, **kwargs: Any) -> None:
        super().__init__(cell, {"device": device}, **kwargs)

    def call(self, inputs: Any, state: Any, **kwargs: Any) -> tuple[Any, Any]:
        """Takes the cell's step on the device."""
        with device_scope(self._settings["device"]):
            return super().call(inputs, state, **kwargs)


class ResidualWrapper(_CellWrapper):
    """Adds a cell's input to its output, or combines them by `residual_fn(inputs, outputs)`."""

    def __init__(self, cell: Any, residual_fn: Any = None, **kwargs: Any) -> None:
        super().__init__(cell, {"residual_fn": residual_fn}, **kwargs)

    def call(self, inputs: Any, state: Any, **kwargs: Any) -> tuple[Any, Any]:
        """Takes the cell's step, and combines the output with `inputs`."""
        outputs, new_state = super().call(inputs, state, **kwargs)
        if combine := self._settings["residual_fn"]:
            return combine(inputs, outputs), new_state

        def add(x: Tensor, y: Tensor) -> Tensor:
            x.shape.assert_is_compatible_with(y.shape)
            return x + y

        return nest.map_structure(add, inputs, outputs), new_state


def _is_not_memory(part: Any) -> Any:
    """Dropout leaves alone the memory `c` of an LSTM's named state."""
    return type(part)(c=False, h=True) if getattr(part, "_fields", ()) == ("c", "h") else True


def _chosen_leaves(state: Any, visit: Callable[[Any], Any]) -> list[bool]:
    """For each leaf, whether `visit` chooses it. A True for a nest leads to visits of its parts."""
    verdict = visit(state)
    if not nest.is_nested(state):
        return [bool(verdict)]
    parts = [state[key] for key in sorted(state)] if isinstance(state, dict) else state
    verdicts = nest.flatten(verdict) if nest.is_nested(verdict) else [verdict] * len(parts)
    return [
        bool(chosen) and leaf
        for part, chosen in zip(parts, verdicts, strict=True)
        for leaf in _chosen_leaves(part, visit)
    ]


class DropoutWrapper(_CellWrapper):
    """Applies dropout to a cell's input, output and new state.

    With `variational_recurrent` every step has the same masks. That needs `dtype`, and for the
    input `input_size`. `dropout_state_filter_visitor` says which parts of the state take dropout.
    """

    def __init__(
        self,
        cell: Any,
        input_keep_prob: TensorLike = 1.0,
        output_keep_prob: TensorLike = 1.0,
        state_keep_prob: TensorLike = 1.0,
        variational_recurrent: bool = False,
        input_size: Any = None,
        dtype: Any = None,
        seed: int | None = None,
        dropout_state_filter_visitor: Any = None,
        **kwargs: Any,
    ) -> None:
        settings = {
            "input_keep_prob": input_keep_prob,
            "output_keep_prob": output_keep_prob,
            "state_keep_prob": state_keep_prob,
            "variational_recurrent": variational_recurrent,
            "input_size": input_size,
            "dtype": dtype,
            "seed": seed,
            "dropout_state_filter_visitor": dropout_state_filter_visitor,
        }
        super().__init__(cell, settings, **kwargs)
        if type(cell).__name__ == "LSTMCell" and isinstance(cell.state_size, list):
            raise ValueError("A Keras LSTM cell has its own `dropout` and `recurrent_dropout`.")
        if not callable(dropout_state_filter_visitor or _is_not_memory):
            raise TypeError("`dropout_state_filter_visitor` must be callable.")
        self._noise: dict[str, list[Tensor]] = {}
        for role in filter(self._drops, _ROLES):
            if variational_recurrent:
                size = input_size if role == "input" else getattr(cell, f"{role}_size")
                if dtype is None or size is None:
                    raise ValueError("Variational dropout needs `dtype`, and the input's size.")
                self._noise[role] = [
                    uniform(_shape_of_size(each, 1), dtype=dtype, seed=self._seed(role, i))
                    for i, each in enumerate(nest.flatten(size))
                ]

    @property
    def wrapped_cell(self) -> Any:
        """The cell inside."""
        return self.cell

    def _drops(self, role: str) -> bool:
        known = get_static_value(self._settings[f"{role}_keep_prob"])
        if known is not None and not 0 <= known <= 1:
            raise ValueError(f"`{role}_keep_prob` must be from 0 to 1, but is {known}.")
        return known is None or known < 1

    def _seed(self, role: str, index: int) -> int | None:
        seed = self._settings["seed"]
        return None if seed is None else (seed * 1009 + index) * len(_ROLES) + _ROLES.index(role)

    def _drop(self, role: str, value: Any, visit: Callable[[Any], Any] = lambda _: True) -> Any:
        if not self._drops(role):
            return value
        leaves = nest.flatten(value)
        for i, chosen in enumerate(_chosen_leaves(value, visit)):
            if not chosen:
                continue
            x = convert_to_tensor(leaves[i])
            keep = convert_to_tensor(self._settings[f"{role}_keep_prob"], x.dtype)
            if role in self._noise:
                leaves[i] = raw.DivNoNan(x, keep) * raw.Floor(keep + self._noise[role][i])
            else:
                leaves[i] = dropout(x, 1 - keep, seed=self._seed(role, i))
        return nest.pack_sequence_as(value, leaves)

    def call(self, inputs: Any, state: Any, **kwargs: Any) -> tuple[Any, Any]:
        """Takes the cell's step, with dropout around it."""
        outputs, new_state = super().call(self._drop("input", inputs), state, **kwargs)
        visit = self._settings["dropout_state_filter_visitor"] or _is_not_memory
        return self._drop("output", outputs), self._drop("state", new_state, visit)
