"""`Dataset.rejection_resample`: mixes the dataset with a thinned copy of itself."""

from __future__ import annotations

from typing import Any

import numpy as np

import tensorflow as tf
from tensorflow.python.data import tracing
from tensorflow.python.data.dataset import Dataset
from tensorflow.python.framework.tensor import Tensor

# Each class counts as seen this often at the start, so that early estimates are not extreme.
_PRIOR_COUNT = 10


def _plan(initial: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    """Each class's chance to stay in the copy, and the chance to read the original instead."""
    ratios = target / (initial + np.finfo(np.float32).tiny)
    least, most = tf.reduce_min(ratios), tf.reduce_max(ratios)
    return tf.math.divide_no_nan(ratios - least, most - least), tf.minimum(least, 1.0)


def _estimates(classes: Dataset, count: Any) -> Dataset:
    def observe(counts: Tensor, label: Tensor) -> tuple[Tensor, Tensor]:
        counts += tf.one_hot(label, count, dtype=tf.int64)
        return counts, tf.cast(counts / tf.reduce_sum(counts), tf.float32)

    return classes.scan(tf.fill([count], tf.constant(_PRIOR_COUNT, tf.int64)), observe)


def resampled(
    dataset: Any, class_func: Any, target_dist: Any, initial_dist: Any, seed: Any, name: str | None
) -> Dataset:
    """Rejects as few elements as it can, by taking the rest from the original."""
    classify = tracing.converted(class_func)
    target = tf.cast(target_dist, tf.float32)

    def label(*element: Any) -> tuple[Any, Any]:
        return classify(*element), element[0] if len(element) == 1 else element

    labelled = dataset.map(label, name=name)
    if initial_dist is None:
        initial = _estimates(labelled.map(lambda kind, _: kind), tf.size(target))
    else:
        initial = Dataset.from_tensors(tf.cast(initial_dist, tf.float32)).repeat()
    plans = initial.map(lambda frequencies: _plan(frequencies, target))

    def stays(plan: Any, pair: Any) -> Tensor:
        return tf.random.uniform([], seed=seed) < tf.gather(plan[0], pair[0])

    thinned = Dataset.zip(plans, labelled).filter(stays).map(lambda _, pair: pair)
    weights = plans.map(lambda _, original: tf.stack([original, 1 - original]))
    return Dataset.sample_from_datasets([labelled, thinned], weights, seed, True)
