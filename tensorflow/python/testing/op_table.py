"""Runs each row of an op's test table in every way that the op can run."""

from __future__ import annotations

import contextlib
import itertools
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.bindings import _core
from tensorflow.python.testing.batching_check import check_batching
from tensorflow.python.testing.gradient_check import check_gradients
from tensorflow.python.testing.tracing import KNOWLEDGE, trace

_TOLERANCES = {"float16": 4e-3, "bfloat16": 3e-2, "float32": 2e-5, "complex64": 2e-5}
_calls = itertools.count()


def _generator(*description: Any) -> np.random.Generator:
    """Gives other numbers on each call, and the same ones on each run."""
    return np.random.default_rng([next(_calls), zlib.crc32(repr(description).encode())])


def floats(*shape: int, low: float = -2.0, high: float = 2.0, dtype: Any = np.float32) -> Any:
    """Returns uniform random numbers. Both parts of complex ones are random."""
    real, imaginary = _generator(shape).uniform(low, high, (2, *shape))
    return np.asarray(real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def ints(*shape: int, low: int = -9, high: int = 10, dtype: Any = np.int32) -> Any:
    """Returns random integers in [low, high)."""
    return np.asarray(_generator(shape).integers(low, high, shape)).astype(dtype)


class Case:
    """One row: `function(*inputs, **options)` must give `reference`.

    Args:
      function: Takes tensors, and returns a tensor or a structure of them.
      reference: The expected result, or a function that computes it from the NumPy inputs (with
        floats widened to 64 bits). It does not get the options.
      inputs: NumPy arrays and scalars become tensors, and placeholders when tracing. Anything
        else is passed as it is.
      options: Keyword arguments for `function`.
      dtype: The dtype of the (first) result. By default it is the first input's if that is of the
        reference's kind, such as a float of any width, and otherwise the reference's.
      tolerance: Relative and absolute. The default depends on the result's dtype.
      gradients: The order to which gradients are checked, in 64 bits, for all floating inputs.
      static_shape: Whether tracing must find the whole shape when the inputs' are known.
      needs: The least that `function` must know while tracing: "nothing", "rank" or "shape".
      name: The row's name, after the function's.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        reference: Any,
        *inputs: Any,
        options: dict[str, Any] | None = None,
        dtype: Any = None,
        tolerance: float | None = None,
        gradients: int = 2,
        static_shape: bool = True,
        needs: str = "nothing",
        name: str = "",
    ) -> None:
        self.function, self.reference, self.inputs = function, reference, inputs
        self.options = options or {}
        self.dtype, self.tolerance, self.gradients = dtype, tolerance, gradients
        self.static_shape, self.needs = static_shape, needs
        self.name = "-".join(filter(None, [getattr(function, "__name__", "op").strip("<>"), name]))
        self.arrays = [np.asarray(x) for x in inputs if _is_array(x)]

    def __call__(self, *tensors: Any) -> list[Any]:
        """Applies the function with `tensors` in place of the NumPy inputs."""
        supply = iter(tensors)
        arguments = [next(supply) if _is_array(x) else x for x in self.inputs]
        return tf.nest.flatten(self.function(*arguments, **self.options))

    def expected(self, count: int) -> list[np.ndarray]:
        """Returns the reference's `count` results."""
        result = self.reference
        if callable(result):
            with np.errstate(all="ignore"):
                result = result(*(widened(x) if _is_array(x) else x for x in self.inputs))
        is_several = count > 1 or (isinstance(result, (list, tuple)) and _is_one_array(result))
        return [np.asarray(item) for item in (result if is_several else [result])]


def _is_array(value: Any) -> bool:
    return isinstance(value, (np.ndarray, np.generic))


def _is_one_array(items: Sequence[Any]) -> bool:
    return len(items) == 1 and isinstance(items[0], np.ndarray)


def widened(array: Any) -> Any:
    """Returns floating and complex data in 64-bit precision, and other data as it is."""
    dtype = tf.as_dtype(array.dtype)
    if dtype.is_floating or dtype.is_complex:
        return np.asarray(array).astype(np.complex128 if dtype.is_complex else np.float64)
    return array


def _kind(dtype: tf.DType) -> tuple[bool, ...]:
    return dtype.is_floating, dtype.is_complex, dtype.is_integer, dtype.is_bool


def _check_dtype(case: Case, result: Any, expected: np.ndarray) -> None:
    natural = tf.as_dtype(expected.dtype)
    first = tf.as_dtype(case.arrays[0].dtype) if case.arrays else natural
    if case.dtype is not None:
        assert result.dtype == case.dtype
    elif not case.arrays:
        assert _kind(result.dtype) == _kind(natural) or expected.size == 0
    else:
        assert result.dtype in (
            first if _kind(first) == _kind(natural) else first.real_dtype,
            natural,
        )


def _check_values(case: Case, results: list[Any], expected: list[np.ndarray], how: str) -> None:
    assert len(results) == len(expected), how
    for result, want in zip(results, expected):
        got = np.asarray(result)
        assert got.shape == want.shape, how
        if result.dtype.is_floating or result.dtype.is_complex:
            tolerance = case.tolerance or _TOLERANCES.get(result.dtype.name, 1e-11)
            np.testing.assert_allclose(
                widened(got), widened(want), tolerance, tolerance, err_msg=how
            )
        else:
            want = np.char.encode(want) if want.dtype.kind == "U" else want
            np.testing.assert_array_equal(got, want, err_msg=how)


@contextlib.contextmanager
def _setting(change: Callable[[Any], None], value: Any, default: Any) -> Iterator[None]:
    change(value)
    try:
        yield
    finally:
        change(default)


def check(case: Case) -> None:
    """Checks one row."""
    tensors = [tf.constant(array) for array in case.arrays]
    with _setting(_core.set_num_threads, 1, 0):
        results = case(*tensors)
    expected = case.expected(len(results))
    _check_values(case, results, expected, "eager")
    _check_dtype(case, results[0], expected[0])
    with _setting(_core.set_num_threads, 3, 0):
        for alone, threaded in zip(results, case(*tensors)):
            np.testing.assert_array_equal(widened(np.asarray(threaded)), widened(np.asarray(alone)))
    for target in _core.simd_targets()[1:]:
        with _setting(_core.force_simd_target, target, ""):
            _check_values(case, case(*tensors), expected, target)

    levels = KNOWLEDGE[: KNOWLEDGE.index(case.needs) + 1]
    for knowledge in levels:
        traced = trace(case, tensors, knowledge)
        for symbol, result in zip(traced.outputs, results, strict=True):
            assert symbol.dtype == result.dtype
            assert symbol.shape.is_compatible_with(result.shape), f"knowing {knowledge}"
            if knowledge == "shape" and case.static_shape:
                assert symbol.shape == result.shape, "the static shape is incomplete"
        _check_values(case, traced.run(tensors), expected, f"traced, knowing {knowledge}")
    check_batching(
        case,
        case.arrays,
        lambda got, want, how: _check_values(case, got, want, how),
        unknown_sizes="rank" in levels,
    )
    if case.gradients:
        check_gradients(case, [widened(array) for array in case.arrays], case.gradients, levels)
    for tensor, array in zip(tensors, case.arrays):
        np.testing.assert_array_equal(
            widened(np.asarray(tensor)), widened(np.asarray(tf.constant(array)))
        )


def table_test(cases: Sequence[Case]) -> Any:
    """Returns a pytest function that checks every row."""

    @pytest.mark.parametrize("case", cases, ids=[case.name for case in cases])
    def test(case: Case) -> None:
        check(case)

    test.cases = cases  # type: ignore[attr-defined]
    return test
