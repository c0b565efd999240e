"""Compares a vectorized function with its results on each example."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import tensorflow as tf
from tensorflow.python.testing.tracing import trace

# Larger rows are there for the kernels, and tell nothing more about a batching rule.
_MOST_ELEMENTS = 5000


def _variations(array: np.ndarray) -> list[np.ndarray]:
    """Three examples. Shuffling the elements keeps them in the domain of most ops."""
    return [array, *(np.roll(array, shift).reshape(array.shape) for shift in (1, 2))]


def check_batching(
    function: Callable[..., list[Any]],
    arrays: Sequence[np.ndarray],
    compare: Callable[[list[Any], list[np.ndarray], str], None],
    unknown_sizes: bool,
    subsets: Sequence[tuple[int, ...]] = (),
) -> None:
    """Batches each of the `subsets` of inputs, by default the first few alone, and then all.

    The last is also traced with `unknown_sizes`, if the function allows that.
    """
    if not arrays or max(array.size for array in arrays) > _MOST_ELEMENTS:
        return
    everything = tuple(range(len(arrays)))
    for chosen in dict.fromkeys([*(subsets or [(i,) for i in everything[:3]]), everything]):

        def partial(example: Sequence[Any], chosen: Sequence[int] = chosen) -> list[Any]:
            given = dict(zip(chosen, example))
            return function(
                *(given[i] if i in given else tf.constant(arrays[i]) for i in everything)
            )

        def vectorized(*batches: Any, partial: Any = partial) -> list[Any]:
            return tf.vectorized_map(partial, list(batches), warn=False)

        for vary in (_variations, lambda array: [array] * 3):
            examples = [[tf.constant(x) for x in vary(arrays[i])] for i in chosen]
            try:
                columns = zip(*map(partial, zip(*examples)))
                expected = [np.stack([np.asarray(y) for y in column]) for column in columns]
            except (tf.errors.InvalidArgumentError, ValueError):
                continue  # The shuffled inputs are invalid, or give results of other shapes.
            break
        batches = [tf.stack(column) for column in examples]
        compare(vectorized(*batches), expected, f"batching the inputs {chosen}")
    if unknown_sizes:
        results = trace(vectorized, batches, "rank").run(batches)
        compare(results, expected, "batching with unknown sizes")
