"""Objects that make the initial value of a variable."""

from __future__ import annotations

from typing import Any, Self

import numpy as np

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import constant
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.random import stateful, stateless


class Initializer:
    """Called with a shape and a dtype, it returns a tensor.

    With the keywords `partition_shape` and `partition_offset`, it makes only that part of it.
    """

    def get_config(self) -> dict[str, Any]:
        """The arguments from which `from_config` makes an equal initializer."""
        return {}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        """The initializer that `config` describes. A dtype there is left to the call."""
        return cls(**{key: value for key, value in config.items() if key != "dtype"})


def _part_shape(shape: TensorLike, keywords: dict[str, Any]) -> TensorLike:
    if unknown := keywords.keys() - {"partition_shape", "partition_offset"}:
        raise TypeError(
            f"The keywords may be partition_shape and partition_offset, but got {sorted(unknown)}."
        )
    return keywords.get("partition_shape", shape)


def _filled(shape: TensorLike, value: bool, dtype: DType) -> Tensor:
    dtype = dtypes.as_dtype(dtype)
    if not (dtype.is_numeric or dtype.is_bool):
        raise ValueError(f"`dtype` must be numeric or bool, but is {dtype.name}.")
    return raw.Fill(shape, constant(value if dtype.is_bool else int(value), dtype))


class Zeros(Initializer):
    """Makes tensors of zeros."""

    def __call__(self, shape: TensorLike, dtype: DType = dtypes.float32, **kwargs: Any) -> Tensor:
        return _filled(_part_shape(shape, kwargs), False, dtype)


class Ones(Initializer):
    """Makes tensors of ones."""

    def __call__(self, shape: TensorLike, dtype: DType = dtypes.float32, **kwargs: Any) -> Tensor:
        return _filled(_part_shape(shape, kwargs), True, dtype)


class Constant(Initializer):
    """Makes tensors from `value`: one number for every element, or a number for each."""

    def __init__(self, value: Any = 0, support_partition: bool = False) -> None:
        if not (np.isscalar(value) or isinstance(value, (list, tuple, np.ndarray))):
            raise TypeError(
                f"`value` must be a scalar, list, tuple or array, not a {type(value).__name__}."
            )
        self.value = value
        self.support_partition = support_partition

    def __call__(self, shape: TensorLike, dtype: DType | None = None, **kwargs: Any) -> Tensor:
        part = _part_shape(shape, kwargs)
        if kwargs and not self.support_partition:
            raise ValueError("This initializer makes parts only with `support_partition=True`.")
        if not kwargs or np.isscalar(self.value):
            return constant(self.value, dtype, part)
        offset = kwargs.get("partition_offset", [0] * len(part))
        return raw.Slice(constant(self.value, dtype, shape), offset, part)

    def get_config(self) -> dict[str, Any]:
        return {"value": self.value}


class RandomNormal(Initializer):
    """Makes normal samples. With a `seed`, every call gives the same ones."""

    def __init__(
        self, mean: TensorLike = 0.0, stddev: TensorLike = 0.05, seed: int | None = None
    ) -> None:
        self.mean = mean
        self.stddev = stddev
        self.seed = seed

    def __call__(self, shape: TensorLike, dtype: DType = dtypes.float32, **kwargs: Any) -> Tensor:
        shape, dtype = _part_shape(shape, kwargs), dtypes.as_dtype(dtype)
        if not dtype.is_floating:
            raise ValueError(f"`dtype` must be floating, but is {dtype.name}.")
        if self.seed is None:
            return stateful.normal(shape, self.mean, self.stddev, dtype)
        return stateless.stateless_normal(shape, [self.seed, 0], self.mean, self.stddev, dtype)

    def get_config(self) -> dict[str, Any]:
        return {"mean": self.mean, "stddev": self.stddev, "seed": self.seed}


class RandomUniform(Initializer):
    """Makes samples from [minval, maxval). With a `seed`, every call gives the same ones."""

    def __init__(
        self, minval: TensorLike = -0.05, maxval: TensorLike = 0.05, seed: int | None = None
    ) -> None:
        self.minval = minval
        self.maxval = maxval
        self.seed = seed

    def __call__(self, shape: TensorLike, dtype: DType = dtypes.float32, **kwargs: Any) -> Tensor:
        shape = _part_shape(shape, kwargs)
        if self.seed is None:
            return stateful.uniform(shape, self.minval, self.maxval, dtype)
        return stateless.stateless_uniform(shape, [self.seed, 0], self.minval, self.maxval, dtype)

    def get_config(self) -> dict[str, Any]:
        return {"minval": self.minval, "maxval": self.maxval, "seed": self.seed}


zeros_initializer = Zeros
ones_initializer = Ones
constant_initializer = Constant
random_normal_initializer = RandomNormal
random_uniform_initializer = RandomUniform
