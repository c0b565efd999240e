"""Drawing the classes that a sampled loss compares the true ones with.

Each sampler takes a matrix with `num_true` true classes per example. It returns `num_sampled`
classes, distinct if `unique`, and how often each true and each drawn class was to be expected.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.tensor import TensorLike
from tensorflow.python.random.seeds import seed_attributes


def _sample(op: Any, arguments: tuple[Any, ...], seed: int | None, name: str | None) -> Any:
    return op(*arguments, **seed_attributes(seed), name=name)


def uniform_candidate_sampler(
    true_classes: TensorLike,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """Draws classes from [0, range_max), all equally likely."""
    arguments = true_classes, num_true, num_sampled, unique, range_max
    return _sample(raw.UniformCandidateSampler, arguments, seed, name)


def log_uniform_candidate_sampler(
    true_classes: TensorLike,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """Draws class c with a probability in proportion to `log((c + 2) / (c + 1))`."""
    arguments = true_classes, num_true, num_sampled, unique, range_max
    return _sample(raw.LogUniformCandidateSampler, arguments, seed, name)


def learned_unigram_candidate_sampler(
    true_classes: TensorLike,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """Draws each class in proportion to one plus the times that it was true in earlier calls."""
    arguments = true_classes, num_true, num_sampled, unique, range_max
    return _sample(raw.LearnedUnigramCandidateSampler, arguments, seed, name)


def fixed_unigram_candidate_sampler(
    true_classes: TensorLike,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    vocab_file: str = "",
    distortion: float = 1.0,
    num_reserved_ids: int = 0,
    num_shards: int = 1,
    shard: int = 0,
    unigrams: Sequence[float] = (),
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """Draws classes in proportion to given counts, raised to the power `distortion`.

    The counts are `unigrams`, or the last column of the CSV file `vocab_file`. Reserved ids come
    first and are never drawn. A shard has every `num_shards`-th id, from `shard` on.
    """
    arguments = true_classes, num_true, num_sampled, unique, range_max
    table = vocab_file, distortion, num_reserved_ids, num_shards, shard, list(map(float, unigrams))
    return _sample(raw.FixedUnigramCandidateSampler, arguments + table, seed, name)


def all_candidate_sampler(
    true_classes: TensorLike,
    num_true: int,
    num_sampled: int,
    unique: bool,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """Gives all the classes below `num_sampled`, in order, which is useful in tests."""
    return raw.AllCandidateSampler(true_classes, num_true, num_sampled, unique, seed, name=name)


def compute_accidental_hits(
    true_classes: TensorLike,
    sampled_candidates: TensorLike,
    num_true: int,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """Finds the drawn classes that are true ones.

    Returns each hit's example, its place among the candidates, and the lowest float32.
    """
    return raw.ComputeAccidentalHits(true_classes, sampled_candidates, num_true, seed, name=name)
