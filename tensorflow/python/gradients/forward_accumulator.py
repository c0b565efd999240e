"""`tf.autodiff.ForwardAccumulator`."""

from __future__ import annotations

from typing import Any, Self

from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.indexed_slices import IndexedSlices
from tensorflow.python.gradients.tape import UnconnectedGradients, watched_tensor
from tensorflow.python.structure import nest


class ForwardAccumulator:
    """Computes Jacobian-vector products as the ops of its block run.

    `primals` are tensors or variables, and `tangents`, of the same structure, make up the vector.
    An outer accumulator, or any tape, can differentiate the products in turn.
    """

    def __init__(self, primals: Any, tangents: Any) -> None:
        nest.assert_same_structure(primals, tangents)
        self._accumulator = _core.new_accumulator()
        self._recording = False
        flat = nest.flatten(primals)
        if len({id(primal) for primal in flat}) < len(flat):
            raise ValueError(
                "A tensor is among the primals more than once. Give it once, with the sum of its "
                "tangents."
            )
        for primal, given in zip(flat, nest.flatten(tangents)):
            watched = watched_tensor(primal)
            tangent = convert_to_tensor(given, primal.dtype)
            if tangent.shape != primal.shape or not tangent.shape.is_fully_defined():
                tangent = _broadcast(tangent, primal)
            _core.set_tangent(self._accumulator, watched, tangent)

    def __enter__(self) -> Self:
        if self._recording:
            raise ValueError("This accumulator is already recording, and cannot be entered again.")
        self._accumulator.start()
        self._recording = True
        return self

    def __exit__(self, *exception: object) -> None:
        self._recording = False
        self._accumulator.stop()

    def jvp(self, primals: Any, unconnected_gradients: Any = UnconnectedGradients.NONE) -> Any:
        """Returns the products for a structure of tensors that the block computed.

        For one that depends on nothing watched, that is None or zeros.
        """
        wants_zeros = UnconnectedGradients(unconnected_gradients) is UnconnectedGradients.ZERO

        def product(primal: Any) -> Any:
            tangent = _core.tangent(self._accumulator, watched_tensor(primal))
            if isinstance(primal, IndexedSlices) and tangent is not None:
                return IndexedSlices(tangent, primal.indices, primal.dense_shape)
            return raw.ZerosLike(primal) if tangent is None and wants_zeros else tangent

        return nest.map_structure(product, primals)


def _broadcast(tangent: Any, primal: Any) -> Any:
    if tangent.shape.rank is not None and primal.shape.rank is not None:
        pairs = zip(reversed(tangent.shape.as_list()), reversed(primal.shape.as_list()))
        if tangent.shape.rank > primal.shape.rank or any(
            None not in pair and pair[0] not in (1, pair[1]) for pair in pairs
        ):
            raise ValueError(
                f"A tangent of shape {tangent.shape} does not fit a primal of shape {primal.shape}."
            )
    return raw.BroadcastTo(tangent, raw.Shape(primal))
