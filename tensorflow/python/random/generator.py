"""Generators, which keep their place in a random stream in a variable."""

from __future__ import annotations

import os
from typing import Any, Self

import numpy as np

from tensorflow.python.bindings import _core
from tensorflow.python.distribute import scopes
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.cast_ops import cast
from tensorflow.python.ops.precision import convert_and_cast
from tensorflow.python.random.arguments import binomial_parameters, floating, rescale
from tensorflow.python.random.keyed import (
    Algorithm,
    AlgorithmLike,
    Place,
    algorithm_number,
    uniform_at,
)
from tensorflow.python.random.seeds import check_unseeded
from tensorflow.python.trackable.autotrackable import AutoTrackable
from tensorflow.python.variables.variable import Variable


def _number(alg: AlgorithmLike | None) -> int:
    return Algorithm.PHILOX.value if alg is None else int(algorithm_number(alg))


def _state_size(alg: AlgorithmLike | None) -> int:
    """A state is the words of the counter, and then the key."""
    return 2 if _number(alg) == Algorithm.THREEFRY.value else 3


def _words(value: Any) -> Tensor:
    """Converts to int64, where an unsigned number keeps its bits."""
    if isinstance(value, (Tensor, Variable)):
        return cast(value, dtypes.int64)
    if isinstance(value, (list, tuple, np.ndarray)) and len(value):
        return raw.Pack([_words(item) for item in value])
    return convert_to_tensor((int(value) + 2**63) % 2**64 - 2**63, dtypes.int64)


def create_rng_state(seed: Any, alg: AlgorithmLike) -> Tensor:
    """The generator state for `seed`, which is an integer of any size or a tensor of them."""
    size = _state_size(alg)
    if isinstance(seed, (int, np.integer)):
        return _words([int(seed) >> 64 * i for i in range(size)])
    words = raw.Reshape(_words(seed), [-1])
    # A short seed goes at the end, so that it always sets the key.
    state = raw.ConcatV2([convert_to_tensor([0] * size, dtypes.int64), words[:size]], 0)[-size:]
    state.set_shape([size])
    return state


def _join(key: TensorLike, counter: TensorLike, alg: AlgorithmLike) -> Tensor:
    key, counter = _words(key), _words(counter)
    key.shape.assert_is_compatible_with([])
    counter.shape.assert_is_compatible_with([_state_size(alg) - 1])
    return raw.ConcatV2([counter, raw.Reshape(key, [1])], 0)


class Generator(AutoTrackable):
    """A stream of random numbers that owes nothing to the global seed.

    Its state is a variable, so functions update it and checkpoints save it. Make one with a
    `from_*` method, or copy another with `copy_from`.
    """

    def __init__(
        self,
        copy_from: Generator | None = None,
        state: TensorLike | None = None,
        alg: AlgorithmLike | None = None,
    ) -> None:
        if copy_from is not None:
            if state is not None or alg is not None:
                raise ValueError("Give either `copy_from`, or `state` and `alg`, but not both.")
            state, alg = convert_to_tensor(copy_from.state), copy_from.algorithm
        elif state is None or alg is None:
            raise ValueError("Give either `copy_from`, or both `state` and `alg`.")
        self._alg: int = _number(alg)
        if not isinstance(state, Variable):
            state = Variable(_words(state), trainable=False, name="StateVar")
        state.shape.assert_is_compatible_with([_state_size(alg)])
        self._state_var: Variable = state

    @classmethod
    def from_state(cls, state: TensorLike, alg: AlgorithmLike) -> Self:
        """A generator that starts at `state`. A variable is shared rather than copied."""
        return cls(state=state, alg=alg)

    @classmethod
    def from_seed(cls, seed: Any, alg: AlgorithmLike | None = None) -> Self:
        """A generator whose numbers follow from an integer or a vector of integers."""
        return cls(state=create_rng_state(seed, _number(alg)), alg=_number(alg))

    @classmethod
    def from_non_deterministic_state(cls, alg: AlgorithmLike | None = None) -> Self:
        """A generator that the operating system seeds."""
        check_unseeded("A generator")
        return cls.from_seed(int.from_bytes(os.urandom(24)), alg)

    @classmethod
    def from_key_counter(cls, key: TensorLike, counter: TensorLike, alg: AlgorithmLike) -> Self:
        """A generator at place `counter` in the stream that `key` names."""
        return cls(state=_join(key, counter, alg), alg=alg)

    def reset(self, state: TensorLike) -> None:
        """Goes to `state`."""
        self._state_var.assign(_words(state))

    def reset_from_seed(self, seed: Any) -> None:
        """Starts again, as `from_seed` would."""
        self.reset(create_rng_state(seed, self._alg))

    def reset_from_key_counter(self, key: TensorLike, counter: TensorLike) -> None:
        """Starts again, as `from_key_counter` would."""
        self.reset(_join(key, counter, self._alg))

    @property
    def state(self) -> Variable:
        """The variable that holds the counter and the key."""
        return self._state_var

    @property
    def algorithm(self) -> int:
        """The value of an `Algorithm`."""
        return self._alg

    @property
    def key(self) -> Tensor:
        """The part of the state that names the stream."""
        return convert_to_tensor(self._state_var)[-1]

    def skip(self, delta: TensorLike) -> Tensor:
        """Advances as drawing `delta` numbers would, and returns the state from before."""
        count = cast(delta, dtypes.uint64)
        return self._state_var._write_handle(lambda x: raw.RngReadAndSkip(x, self._alg, count))

    def _key_of_replica(self, key: Tensor) -> Tensor:
        """Replicas have equal states, and should not draw equal numbers."""
        replica = scopes.get_replica_context()
        strategy = getattr(self._state_var, "_distribute_strategy", None)
        if replica is None or replica.strategy is not strategy:
            return key
        counter = cast([replica.replica_id_in_sync_group, 0], dtypes.uint64)
        return raw.StatelessRandomUniformFullIntV2([1], key, counter, self._alg, dtypes.uint64)

    def _reserve(self, shape: TensorLike) -> Place:
        sizes = convert_and_cast(shape, dtypes.int64)
        words = raw.Bitcast(self.skip(raw.Prod(sizes, 0)), dtypes.uint64)
        last = _state_size(self._alg) - 1
        return self._key_of_replica(words[last : last + 1]), words[:last], self._alg

    def normal(
        self,
        shape: TensorLike,
        mean: TensorLike = 0.0,
        stddev: TensorLike = 1.0,
        dtype: DType = dtypes.float32,
        name: str | None = None,
    ) -> Tensor:
        """Draws from a normal distribution."""
        dtype = floating(dtype)
        return rescale(
            raw.StatelessRandomNormalV2(shape, *self._reserve(shape), dtype), stddev, mean, name
        )

    def truncated_normal(
        self,
        shape: TensorLike,
        mean: TensorLike = 0.0,
        stddev: TensorLike = 1.0,
        dtype: DType = dtypes.float32,
        name: str | None = None,
    ) -> Tensor:
        """Draws from the part of a normal distribution within two `stddev` of its mean."""
        dtype = floating(dtype)
        samples = raw.StatelessTruncatedNormalV2(shape, *self._reserve(shape), dtype)
        return rescale(samples, stddev, mean, name)

    def uniform(
        self,
        shape: TensorLike,
        minval: TensorLike | None = 0,
        maxval: TensorLike | None = None,
        dtype: DType = dtypes.float32,
        name: str | None = None,
    ) -> Tensor:
        """Draws uniformly from [minval, maxval), or from all integers if both are None."""
        return uniform_at(lambda: self._reserve(shape), shape, minval, maxval, dtype, name)

    def uniform_full_int(
        self, shape: TensorLike, dtype: DType = dtypes.uint64, name: str | None = None
    ) -> Tensor:
        """Draws uniformly from all integers of `dtype`."""
        return self.uniform(shape, None, None, dtype, name)

    def binomial(
        self,
        shape: TensorLike,
        counts: TensorLike,
        probs: TensorLike,
        dtype: DType = dtypes.int32,
        name: str | None = None,
    ) -> Tensor:
        """Draws the number of successes in `counts` trials of probability `probs`."""
        parameters = binomial_parameters(counts, probs)
        return self._state_var._write_handle(
            lambda x: raw.StatefulRandomBinomial(x, self._alg, shape, *parameters, dtype, name=name)
        )

    def make_seeds(self, count: int = 1) -> Tensor:
        """Seeds for the stateless functions, as the columns of a matrix of shape [2, count]."""
        keys = self.uniform_full_int([count], dtypes.int64)
        return raw.Pack([keys, raw.ZerosLike(keys)])

    def split(self, count: int = 1) -> list[Generator]:
        """Makes `count` generators that are independent of each other and of this one."""
        keys = self.uniform_full_int([count], dtypes.int64)
        start = [0] * (_state_size(self._alg) - 1)
        return [Generator.from_key_counter(keys[i], start, self._alg) for i in range(count)]


_global_generator: Generator | None = None


def get_global_generator() -> Generator:
    """The generator that a whole program can share. The operating system seeds it on first use."""
    global _global_generator
    if _global_generator is None:
        # It outlives any function that is being traced.
        with _core.TraceScope(None):
            _global_generator = Generator.from_non_deterministic_state()
    return _global_generator


def set_global_generator(generator: Generator) -> None:
    """Replaces the global generator. Functions that are already traced keep the old one."""
    global _global_generator
    _global_generator = generator
