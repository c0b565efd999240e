"""The layers, variables and losses inside a tracked container, as Keras code asks for them."""

from __future__ import annotations

from typing import Any

from tensorflow.python.structure import nest
from tensorflow.python.variables.variable import Variable


class GathersWeights:
    """The base of containers that answer for the layers and variables in them."""

    @property
    def layers(self) -> list[Any]:
        """The elements, at any depth, that have weights of their own."""
        return [
            leaf
            for leaf in nest.flatten(self)
            if hasattr(type(leaf), "trainable_variables") or hasattr(leaf, "_is_layer")
        ]

    def _variables(self, trainable: bool) -> list[Any]:
        name = "trainable_variables" if trainable else "non_trainable_variables"
        return [variable for layer in self.layers for variable in getattr(layer, name)] + [
            leaf
            for leaf in nest.flatten(self)
            if isinstance(leaf, Variable) and leaf.trainable == trainable
        ]

    @property
    def trainable_variables(self) -> list[Any]:
        """The trainable variables inside, those of layers first."""
        return self._variables(trainable=True)

    @property
    def non_trainable_variables(self) -> list[Any]:
        """The other variables inside."""
        return self._variables(trainable=False)

    @property
    def variables(self) -> list[Any]:
        """All the variables inside, the trainable ones first."""
        return self.trainable_variables + self.non_trainable_variables

    trainable_weights = trainable_variables
    non_trainable_weights = non_trainable_variables
    weights = variables

    @property
    def losses(self) -> list[Any]:
        """The `losses` of all the layers inside."""
        return [loss for layer in self.layers for loss in getattr(layer, "losses", ())]
