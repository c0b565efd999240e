"""Assertions about the elements of tensors."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from absl.testing import absltest

import tensorflow as tf
from tensorflow.python.test_case.evaluation import RaggedValue, as_lists, evaluate

_MOST_SHOWN = 10


def _as_array(value: Any) -> np.ndarray:
    array = np.asarray(value)
    if array.dtype.name == "bfloat16":
        return array.astype(np.float32)
    if array.dtype.kind in "OSU":
        encode = np.frompyfunc(lambda x: x.encode() if isinstance(x, str) else x, 1, 1)
        return np.asarray(encode(array.astype(object)), object)
    return array


def _as_mapping(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return value._asdict()
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    return value


def _is_regular(value: Any) -> bool:
    """Whether `value` makes one array, rather than being a list of things of several shapes."""
    try:
        array = np.asarray(value)
    except ValueError:
        return False
    return array.dtype != object or not any(
        isinstance(x, (Mapping, RaggedValue)) for x in array.flat
    )


def _are_equal(a: np.ndarray, b: np.ndarray) -> Any:
    return (a == b) | ((a != a) & (b != b))


def _where_not(holds: Any, *arrays: np.ndarray) -> str:
    places = np.argwhere(~np.asarray(holds))
    lines = [
        f"  {place.tolist()}: " + " vs ".join(repr(as_lists(x[tuple(place)])) for x in arrays)
        for place in places[:_MOST_SHOWN]
    ]
    return "\n".join([f"{len(places)} of {np.size(holds)} elements:", *lines])


class ArrayAssertions(absltest.TestCase):
    """Each takes tensors, arrays or plain data."""

    def evaluate(self, tensors: Any) -> Any:
        """Returns the same structure, with NumPy values in place of tensors."""
        return evaluate(tensors)

    def evaluate_if_both_tensors(self, a: Any, b: Any) -> tuple[Any, Any]:
        """Evaluates two tensors in one run, so that they see the same random numbers."""
        return self.evaluate((a, b)) if tf.is_tensor(a) and tf.is_tensor(b) else (a, b)

    def _GetNdArray(self, a: Any) -> np.ndarray:
        return np.asarray(self.evaluate(a))

    def _require(self, holds: Any, problem: str, msg: Any = None) -> None:
        if not holds:
            self.fail(problem if msg is None else f"{problem}\n{msg}")

    def _compare(self, a: Any, b: Any, agree: Callable[..., Any], what: str, msg: Any) -> None:
        """Walks two evaluated structures, and requires that each pair of arrays agrees."""
        a, b = _as_mapping(a), _as_mapping(b)
        if isinstance(a, RaggedValue) or isinstance(b, RaggedValue):
            a, b = as_lists(a), as_lists(b)
        if isinstance(a, Mapping) or isinstance(b, Mapping):
            if not (isinstance(a, Mapping) and isinstance(b, Mapping)):
                raise ValueError(f"Cannot compare a dict with something else: {a!r} and {b!r}.")
            self._require(set(a) == set(b), f"{what}: the keys are {list(a)} and {list(b)}.", msg)
            for key in a:
                self._compare(a[key], b[key], agree, f"{what} at [{key!r}]", msg)
        elif _is_regular(a) and _is_regular(b):
            a, b = _as_array(a), _as_array(b)
            self._require(a.shape == b.shape, f"{what}: shapes {a.shape} and {b.shape}.", msg)
            holds = agree(a, b)
            if not np.all(holds):
                self._require(False, f"{what} in {_where_not(holds, a, b)}", msg)
        else:
            self._require(len(a) == len(b), f"{what}: lengths {len(a)} and {len(b)}.", msg)
            for index, (x, y) in enumerate(zip(a, b)):
                self._compare(x, y, agree, f"{what} at [{index}]", msg)

    def _require_failure(self, check: Callable[[], None], problem: str, msg: Any) -> None:
        try:
            check()
        except self.failureException:
            return
        self._require(False, problem, msg)

    def assertAllEqual(self, a: Any, b: Any, msg: Any = None) -> None:
        """The shapes and the elements are equal. NaN equals NaN, and text its UTF-8 bytes."""
        a, b = self.evaluate((a, b))
        self._compare(a, b, _are_equal, "Not equal", msg)

    def assertNotAllEqual(self, a: Any, b: Any, msg: Any = None) -> None:
        """The shapes differ, or some element does."""
        self._require_failure(lambda: self.assertAllEqual(a, b), "The values are equal.", msg)

    def assertAllClose(
        self, a: Any, b: Any, rtol: float = 1e-06, atol: float = 1e-06, msg: Any = None
    ) -> None:
        """Two structures have the same shapes, and `|a - b| <= atol + rtol * |b|` throughout."""

        def are_close(x: np.ndarray, y: np.ndarray) -> Any:
            if object in (x.dtype, y.dtype):
                return _are_equal(x, y)
            return np.isclose(x, y, rtol, atol, equal_nan=True)

        a, b = self.evaluate((a, b))
        self._compare(a, b, are_close, f"Not close ({rtol=}, {atol=})", msg)

    def assertNotAllClose(
        self, a: Any, b: Any, rtol: float = 1e-06, atol: float = 1e-06, msg: Any = None
    ) -> None:
        """`assertAllClose` would fail."""
        self._require_failure(
            lambda: self.assertAllClose(a, b, rtol, atol), "The values are close.", msg
        )

    def assertAllCloseAccordingToType(
        self,
        a: Any,
        b: Any,
        rtol: float = 1e-06,
        atol: float = 1e-06,
        float_rtol: float = 1e-06,
        float_atol: float = 1e-06,
        half_rtol: float = 0.001,
        half_atol: float = 0.001,
        bfloat16_rtol: float = 0.01,
        bfloat16_atol: float = 0.01,
        msg: Any = None,
    ) -> None:
        """As `assertAllClose`, with the loosest tolerances that the two dtypes call for."""
        a, b = map(np.asarray, self.evaluate((a, b)))
        by_dtype = dict.fromkeys(("float32", "complex64"), (float_rtol, float_atol))
        by_dtype |= {"float16": (half_rtol, half_atol), "bfloat16": (bfloat16_rtol, bfloat16_atol)}
        relative, absolute = zip(
            (rtol, atol), *(by_dtype.get(x.dtype.name, (0, 0)) for x in (a, b))
        )
        self.assertAllClose(a, b, max(relative), max(absolute), msg)

    def assertNear(self, f1: Any, f2: Any, err: float, msg: Any = None) -> None:
        """Two numbers differ by at most `err`."""
        f1, f2 = self.evaluate((f1, f2))
        self._require(f1 == f2 or abs(f1 - f2) <= err, f"{f1} != {f2} +/- {err}", msg)

    def assertArrayNear(self, farray1: Any, farray2: Any, err: float, msg: Any = None) -> None:
        """Two sequences are equally long, and each pair differs by at most `err`."""
        self.assertAllClose(farray1, farray2, 0, err, msg)

    def assertNDArrayNear(self, ndarray1: Any, ndarray2: Any, err: float, msg: Any = None) -> None:
        """The norm of the difference is below `err`."""
        distance = np.linalg.norm(self._GetNdArray(ndarray1) - self._GetNdArray(ndarray2))
        self._require(distance < err, f"The distance {distance} is not below {err}.", msg)

    def _require_all(self, a: Any, test: Callable[[np.ndarray], Any], what: str) -> None:
        array = _as_array(self.evaluate(a))
        holds = test(array)
        if not np.all(holds):
            self.fail(f"Not {what} in {_where_not(holds, np.broadcast_to(array, np.shape(holds)))}")

    def _require_order(self, a: Any, relation: np.ufunc, bound: Any) -> None:
        a, bound = self.evaluate((a, bound))
        self._require_all(a, lambda x: relation(x, bound), f"{relation.__name__} than {bound}")

    def assertAllGreater(self, a: Any, comparison_target: Any) -> None:
        """Every element is above the target."""
        self._require_order(a, np.greater, comparison_target)

    def assertAllGreaterEqual(self, a: Any, comparison_target: Any) -> None:
        """Every element is at least the target."""
        self._require_order(a, np.greater_equal, comparison_target)

    def assertAllLess(self, a: Any, comparison_target: Any) -> None:
        """Every element is below the target."""
        self._require_order(a, np.less, comparison_target)

    def assertAllLessEqual(self, a: Any, comparison_target: Any) -> None:
        """Every element is at most the target."""
        self._require_order(a, np.less_equal, comparison_target)

    def assertAllInRange(
        self,
        target: Any,
        lower_bound: Any,
        upper_bound: Any,
        open_lower_bound: bool = False,
        open_upper_bound: bool = False,
    ) -> None:
        """Every element lies between the bounds, and off those that are open."""
        array = self._GetNdArray(target)
        self._require_order(
            array, np.greater if open_lower_bound else np.greater_equal, lower_bound
        )
        self._require_order(array, np.less if open_upper_bound else np.less_equal, upper_bound)

    def assertAllInSet(self, target: Any, expected_set: Any) -> None:
        """Every element is one of the expected values."""
        allowed = _as_array(list(self.evaluate(expected_set)))
        self._require_all(target, lambda x: np.isin(x, allowed), f"in {expected_set}")

    def assertDTypeEqual(self, target: Any, expected_dtype: Any) -> None:
        """A tensor or an array has this dtype."""
        self.assertEqual(tf.as_dtype(self._GetNdArray(target).dtype), tf.as_dtype(expected_dtype))

    def assertShapeEqual(self, input_a: Any, input_b: Any, msg: Any = None) -> None:
        """Two tensors or arrays have the same static shape."""
        if not all(isinstance(x, (np.ndarray, np.generic, tf.Tensor)) for x in (input_a, input_b)):
            raise TypeError("assertShapeEqual takes tensors and NumPy arrays.")
        self.assertEqual(list(input_a.shape), list(input_b.shape), msg)

    def assertDictEqual(self, a: Any, b: Any, msg: Any = None) -> None:
        """Two dicts are equal. Their values may be tensors or arrays."""
        self._require(set(a) == set(b), f"The keys are {list(a)} and {list(b)}.", msg)
        for key in a:
            leaves = tf.nest.flatten([a[key], b[key]])
            has_arrays = any(tf.is_tensor(x) or isinstance(x, np.ndarray) for x in leaves)
            check: Any = self.assertAllEqual if has_arrays else self.assertEqual
            check(a[key], b[key], msg or f"The values of {key!r} differ.")
