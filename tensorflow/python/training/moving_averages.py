"""`tf.train.ExponentialMovingAverage`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.context import executing_eagerly
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.name_scope import name_scope
from tensorflow.python.framework.tensor import EagerTensor
from tensorflow.python.framework.trace_state import init_scope, inside_function
from tensorflow.python.graph import variables as collected
from tensorflow.python.ops.cast_ops import cast
from tensorflow.python.ops.fill_ops import zeros
from tensorflow.python.variables.resource_variable import is_resource_variable
from tensorflow.python.variables.variable import Variable


def _name_of(value: Any) -> str:
    return value.name.removesuffix(":0")


class ExponentialMovingAverage:
    """Keeps `average -= (1 - decay) * (average - value)` for variables, or for a graph's tensors.

    With `num_updates`, the decay is at most `(1 + num_updates) / (10 + num_updates)`. The average
    of a variable starts at its value. That of a tensor starts at zero, and `zero_debias` corrects
    for this.
    """

    def __init__(
        self,
        decay: Any,
        num_updates: Any = None,
        zero_debias: bool = False,
        name: str = "ExponentialMovingAverage",
    ) -> None:
        self._decay, self._num_updates, self._zero_debias = decay, num_updates, zero_debias
        self._name = name
        # By identity: the value itself, its average, and the weight that the start has lost.
        self._tracked: dict[int, tuple[Any, Variable, Variable | None]] = {}

    @property
    def name(self) -> str:
        """What the names of the averages end with."""
        return self._name

    def _start(self, value: Any) -> tuple[Any, Variable, Variable | None]:
        is_variable, name = is_resource_variable(value), self.average_name(value)
        with init_scope(), name_scope(""):
            start = convert_to_tensor(value) if is_variable else zeros(value.shape, value.dtype)
            weight = None
            if self._zero_debias and not is_variable:
                weight = Variable(zeros([], start.dtype), trainable=False, name=f"{name}/weight")
            return value, Variable(start, trainable=False, name=name), weight

    def apply(self, var_list: Iterable[Any] | None = None) -> Any:
        """Updates the averages, which the first call makes. In a graph it returns the op to run."""
        values = list(collected.trainable_variables() if var_list is None else var_list)
        for value in values:
            if isinstance(value, EagerTensor):
                raise TypeError("An eager tensor cannot be averaged. Pass a variable.")
            if not dtypes.as_dtype(value.dtype).is_floating:
                raise TypeError(f"Only floating-point values can be averaged, not {value}.")
        decay = convert_to_tensor(self._decay, dtypes.float32)
        if self._num_updates is not None:
            count = cast(self._num_updates, dtypes.float32)
            decay = raw.Minimum(decay, (1.0 + count) / (10.0 + count))
        updates = []
        for value in values:
            if id(value) not in self._tracked:
                self._tracked[id(value)] = self._start(value)
            _, average, weight = self._tracked[id(value)]
            rate = cast(1.0 - decay, average.dtype)
            if weight is not None:
                rate /= weight.assign_add((1 - weight) * rate)
            updates.append(average.assign_sub((average - convert_to_tensor(value)) * rate))
        if executing_eagerly() or inside_function():
            return None
        from tensorflow.python.graph.dependencies import group

        return group(updates, name=self._name)

    def average(self, var: Any) -> Variable | None:
        """Returns the variable that holds the average of `var`, or None."""
        return self._tracked[id(var)][1] if id(var) in self._tracked else None

    def average_name(self, var: Any) -> str:
        """Returns the name that the average of `var` has, or would have."""
        average = self.average(var)
        return f"{_name_of(var)}/{self._name}" if average is None else _name_of(average)

    def variables_to_restore(
        self, moving_avg_variables: Iterable[Any] | None = None
    ) -> dict[str, Any]:
        """Returns a graph's variables by the names to restore them from, such as an average's."""
        if moving_avg_variables is None:
            averaged = [value for value, _, _ in self._tracked.values()]
            moving_avg_variables = [
                *collected.trainable_variables(),
                *filter(is_resource_variable, averaged),
            ]
        named = {self.average_name(variable): variable for variable in moving_avg_variables}
        taken = set(map(id, named.values()))
        for variable in collected.global_variables():
            if id(variable) not in taken:
                named.setdefault(_name_of(variable), variable)
        return named
