"""`tf.GradientTape`."""

from __future__ import annotations

import contextlib
import enum
from collections.abc import Iterator
from typing import Any, Self

from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.indexed_slices import IndexedSlices
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.gradients import composites
from tensorflow.python.structure import nest
from tensorflow.python.variables.resource_variable import (
    ResourceVariable,
    is_resource_variable,
    variables_of,
)


class UnconnectedGradients(enum.Enum):
    """What to give for a source that the target does not depend on."""

    NONE = "none"
    ZERO = "zero"


def watched_tensor(source: Any) -> Tensor:
    """Returns what tapes watch for a tensor or a variable: the tensor itself, or the handle."""
    if type(source) is ResourceVariable:
        return source.handle
    if isinstance(source, Tensor):
        return source
    if is_resource_variable(source):
        # A wrapper such as Keras's may hold a plain tensor for a while.
        return source.handle if hasattr(source, "handle") else convert_to_tensor(source)
    if isinstance(source, IndexedSlices):
        return source.values
    raise ValueError(
        f"Gradients are taken with respect to a tf.Tensor or a tf.Variable, not {type(source)}."
    )


class GradientTape:
    """Records the ops of its block that depend on watched tensors, to differentiate them.

    Trainable variables are watched as they are used, unless `watch_accessed_variables` is false.
    Only a `persistent` tape can be asked more than once.
    """

    def __init__(self, persistent: bool = False, watch_accessed_variables: bool = True) -> None:
        self._persistent = bool(persistent)
        self._watch_accessed_variables = bool(watch_accessed_variables)
        self._tape: Any = None
        self._recording = False
        self._watched_handles: list[Tensor] = []

    def __enter__(self) -> Self:
        if self._recording:
            raise ValueError("This tape is already recording, and cannot be entered again.")
        if self._tape is None:
            self._tape = _core.Tape(self._persistent, self._watch_accessed_variables)
        self._tape.start()
        self._recording = True
        return self

    def __exit__(self, *exception: object) -> None:
        if self._recording:
            self._recording = False
            self._tape.stop()

    def watch(self, tensor: Any) -> None:
        """Watches a tensor, a variable, or a structure of them."""
        if self._tape is None:
            self._tape = _core.Tape(self._persistent, self._watch_accessed_variables)
        for source in composites.parts_of(nest.flatten(tensor)):
            self._tape.watch(watched_tensor(source))

    @contextlib.contextmanager
    def stop_recording(self) -> Iterator[None]:
        """Within the block, this tape records nothing."""
        if not self._recording:
            raise RuntimeError("Trying to stop recording a tape which is not recording.")
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()

    def reset(self) -> None:
        """Forgets all that was recorded and watched."""
        with self.stop_recording():
            self._tape = None

    def watched_variables(self) -> tuple[Any, ...]:
        """Returns the variables that are watched, in the order in which they were made."""
        handles = self._watched_handles if self._tape is None else self._tape.watched_resources()
        return tuple(variables_of(sorted(handles, key=lambda handle: handle._id)))

    def gradient(
        self,
        target: Any,
        sources: Any,
        output_gradients: Any = None,
        unconnected_gradients: Any = UnconnectedGradients.NONE,
    ) -> Any:
        """Returns the gradient of the sum of `target`, in the structure of `sources`.

        `output_gradients` weighs the target's elements. A gradient is a tensor, `IndexedSlices`,
        or, where the target does not depend on the source, None or zeros.
        """
        tape = self._tape
        if tape is None:
            raise RuntimeError(
                "A non-persistent GradientTape can only be used to compute one set of gradients, "
                "after it has recorded."
            )
        if target is None or sources is None:
            raise TypeError(
                "`target` and `sources` must be tensors, or structures of them, not None."
            )
        wants_zeros = (
            unconnected_gradients is not UnconnectedGradients.NONE
            and UnconnectedGradients(unconnected_gradients) is UnconnectedGradients.ZERO
        )
        flat_sources, targets = nest.flatten(sources), nest.flatten(target)
        if composites.any_composite(flat_sources) or composites.any_composite(targets):
            if output_gradients is not None:
                given = nest.flatten(output_gradients)
                output_gradients = composites.parts_of_gradients(targets, given)
            parts = composites.parts_of(targets), composites.parts_of(flat_sources)
            found = self.gradient(*parts, output_gradients, unconnected_gradients)
            return nest.pack_sequence_as(sources, composites.assemble(flat_sources, iter(found)))
        watched = [watched_tensor(source) for source in flat_sources]
        for i, variable in enumerate(targets):
            if is_resource_variable(variable):
                targets[i] = variable.handle
                tape.watch(variable.handle)
        seeds = (
            [] if output_gradients is None else seeds_for(output_gradients, nest.flatten(target))
        )
        if not self._persistent:
            self.__exit__()
            self._watched_handles, self._tape = tape.watched_resources(), None
        gradients = tape.differentiate(targets, seeds, watched)
        if wants_zeros:
            gradients = [
                raw.ZerosLike(x) if g is None else g for g, x in zip(gradients, flat_sources)
            ]
        return nest.pack_sequence_as(sources, gradients)

    def jacobian(
        self,
        target: Any,
        sources: Any,
        unconnected_gradients: Any = UnconnectedGradients.NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Any:
        """Returns the derivative of each element of `target`, in the structure of `sources`.

        A result has the target's axes and then the source's. The backward pass runs for all
        elements at once, for `parallel_iterations` at a time, or without `experimental_use_pfor`
        for one at a time, which in eager mode takes a persistent tape.
        """
        from tensorflow.python.gradients import jacobians

        stack = jacobians.choose_stacker(parallel_iterations, experimental_use_pfor)
        self._prepare_for_rows(experimental_use_pfor)
        flat = nest.flatten(sources)

        def gradients(seed: Tensor) -> list[Any]:
            return self.gradient(target, flat, seed, unconnected_gradients)

        return nest.pack_sequence_as(sources, jacobians.jacobians(gradients, target, flat, stack))

    def batch_jacobian(
        self,
        target: Any,
        source: Any,
        unconnected_gradients: Any = UnconnectedGradients.NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Tensor:
        """Returns the Jacobians of `target[i]` with respect to `source[i]`, stacked.

        No row of the target may depend on another row of the source. As in TensorFlow, the result
        for an unconnected source is zeros in either mode. The rest is as for `jacobian`.
        """
        from tensorflow.python.gradients import jacobians

        UnconnectedGradients(unconnected_gradients)
        stack = jacobians.choose_stacker(parallel_iterations, experimental_use_pfor)
        self._prepare_for_rows(experimental_use_pfor)

        def gradients(seed: Tensor) -> list[Any]:
            return self.gradient(target, [source], seed, UnconnectedGradients.ZERO)

        return jacobians.batch_jacobian(gradients, target, source, stack)

    def _prepare_for_rows(self, vectorizes: bool) -> None:
        if not self._persistent:
            if not vectorizes and _core.executing_eagerly():
                raise RuntimeError(
                    "A GradientTape must be created with persistent=True to compute a Jacobian in "
                    "eager mode with experimental_use_pfor=False."
                )
            # The backward pass runs in a trace of its own, from which the tape cannot be stopped.
            self.__exit__()


def seeds_for(output_gradients: Any, targets: list[Any]) -> list[Any]:
    """Returns a gradient, or None for ones, to start from at each target."""
    seeds = nest.flatten(output_gradients)
    if len(seeds) != len(targets):
        raise ValueError(f"There are {len(targets)} targets but {len(seeds)} output_gradients.")
    return [
        seed
        if seed is None or isinstance(seed, IndexedSlices)
        else _fitted(_core.convert(seed, None, target.dtype, None), target)
        for seed, target in zip(seeds, targets)
    ]


def _fitted(seed: Tensor, target: Any) -> Tensor:
    """Gradient functions count on a gradient that has the shape of its tensor."""
    return (
        seed
        if seed.shape.is_compatible_with(target.shape)
        else raw.BroadcastTo(seed, raw.Shape(target))
    )
