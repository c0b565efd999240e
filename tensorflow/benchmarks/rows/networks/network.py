"""What a training row needs to know of a classifier."""

from __future__ import annotations

import abc
import dataclasses
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

Shape = tuple[int, ...]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Network(abc.ABC):
    """A classifier at one size. Its weights have the order and the layout of Keras's."""

    batch: int
    classes: int = 10

    @property
    @abc.abstractmethod
    def example_shape(self) -> Shape:
        """The shape of one input."""

    @abc.abstractmethod
    def weight_shapes(self) -> list[Shape]:
        """The shape of each trained array."""

    @abc.abstractmethod
    def multiplications(self) -> tuple[int, int]:
        """Those of one example's forward products: on the input itself, and all the others."""

    @abc.abstractmethod
    def tensorflow(self, tf: Any, weights: list[Any], x: Any) -> Any:
        """Returns the logits."""

    @abc.abstractmethod
    def layers(self, keras: Any, x: Any) -> Any:
        """Returns the logits of a Keras input."""

    @abc.abstractmethod
    def jax(self, jax: Any, weights: list[Any], x: Any) -> Any:
        """Returns the logits."""

    @abc.abstractmethod
    def torch(self, torch: Any, arrays: list[Any]) -> tuple[list[Any], Callable[[Any], Any]]:
        """Returns parameters in the layout that suits PyTorch, and the function for the logits."""

    @property
    def flops(self) -> int:
        """The products of a training step. Each has two gradients, but the input needs none."""
        first, others = self.multiplications()
        return 2 * self.batch * (2 * first + 3 * others)

    @property
    def bytes(self) -> int:
        """The batch is read, and the weights and Adam's two moments are read and written."""
        weights = sum(map(math.prod, self.weight_shapes()))
        return 4 * (self.batch * math.prod(self.example_shape) + 6 * weights)

    def inputs(self, steps: int = 1) -> list[Any]:
        """Returns examples for `steps` batches, their labels, and then the first weights."""
        generator = np.random.default_rng(0)
        count = steps * self.batch
        arrays = [
            generator.standard_normal((count, *self.example_shape), np.float32),
            generator.integers(self.classes, size=count, dtype=np.int32),
        ]
        for shape in self.weight_shapes():
            scale = math.prod(shape[:-1]) ** -0.5 if len(shape) > 1 else 0.1
            arrays.append(generator.standard_normal(shape, np.float32) * scale)
        return arrays


def dense_shapes(*widths: int) -> list[Shape]:
    """The kernel and the bias of each layer between these widths."""
    return [shape for pair in itertools.pairwise(widths) for shape in (pair, pair[1:])]


def pairs(weights: list[Any]) -> list[tuple[Any, Any]]:
    """Groups each kernel with its bias."""
    return list(zip(weights[::2], weights[1::2]))


def torch_parameters(torch: Any, arrays: list[Any]) -> list[Any]:
    """Makes parameters, with each matrix transposed as `torch.nn.Linear` keeps it."""
    return [torch.nn.Parameter(torch.tensor(np.ascontiguousarray(one.T))) for one in arrays]
