import ml_dtypes
import numpy as np
import pytest
from scipy.stats import rankdata

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, ints, table_test

AWKWARD = [5, 0.0, np.nan, -np.inf, -0.0, -np.nan, np.inf, 0.0, -3, 5]


def stable_order(x, axis, descending):
    """Equal elements keep their order, and NaN is the largest."""
    _, ranks = np.unique(x, return_inverse=True)
    return np.argsort(ranks.reshape(x.shape) * (-1 if descending else 1), axis, kind="stable")


def sorts(x, axis=-1, gradients=0):
    for direction in ("ASCENDING", "DESCENDING"):

        def order(x, *_, direction=direction):
            return stable_order(x, axis, direction == "DESCENDING")

        def values(x, *_, order=order):
            return np.take_along_axis(x, order(x), axis)

        name = f"{x.dtype}{list(x.shape)}-{axis}-{direction}"
        yield Case(tf.sort, values, x, axis, direction, gradients=gradients, name=name)
        yield Case(tf.argsort, order, x, axis, direction, dtype=tf.int32, name=name)


def top_k(x, k, gradients=0):
    def reference(x, k):
        order = stable_order(x, -1, True)[..., :k]
        return np.take_along_axis(x, order, -1), order

    return Case(tf.math.top_k, reference, x, k, gradients=gradients, name=f"{list(x.shape)}-{k}")


test_sorts = table_test(
    [
        *[case for axis in (0, -2, 2) for case in sorts(floats(2, 3, 4), axis, gradients=2)],
        *sorts(floats(2, 0), gradients=1),
        *sorts(floats(3, 700, dtype=np.float64)),
        *sorts(np.array([3, -(2**63), 2**63 - 1, 0, 3])),
        *sorts(ints(300, low=0, high=256, dtype=np.uint8)),
        *sorts(ints(300, low=-999, high=999)),
        *[
            case
            for dtype in (np.float16, ml_dtypes.bfloat16, np.float32, np.float64)
            for repeats in (1, 20)
            for case in sorts(np.array(AWKWARD * repeats, dtype))
        ],
    ]
)

test_top_k = table_test(
    [
        *[top_k(floats(2, 3, 5), k, gradients=2) for k in (0, 2, 5)],
        *[
            top_k(x, k)
            for x in (floats(40, 2000), ints(3, 2000), np.arange(2000))
            for k in (1, 30, 500)
        ],
        top_k(np.array(AWKWARD * 50, np.float32), 3),
        Case(tf.math.top_k, ([7], [1]), np.array([1, 7]), np.int16(1), static_shape=False),
        Case(
            tf.math.in_top_k,
            lambda targets, scores, k: rankdata(-scores, "min", axis=1)[range(30), targets] <= k,
            ints(30, low=0, high=6),
            ints(30, 6, low=0, high=4, dtype=np.float32),
            2,
            gradients=0,
        ),
        Case(
            tf.math.in_top_k,
            [True, False, False, False],
            np.array([0, 2, -1, 1]),
            np.array([[1, 2], [1, 2], [1, 2], [np.nan, 1]], np.float32),
            2,
            gradients=0,
        ),
    ]
)


def test_top_k_names_its_results_and_takes_an_index_type():
    result = tf.math.top_k([1.0, 3.0], index_type=tf.int64)
    assert (result.values.numpy().tolist(), result.indices.dtype) == ([3.0], tf.int64)


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: tf.math.top_k([1.0], 2), tf.errors.InvalidArgumentError),
        (lambda: tf.math.top_k([1.0], -1), tf.errors.InvalidArgumentError),
        (lambda: tf.math.top_k(1.0), tf.errors.InvalidArgumentError),
        (lambda: tf.math.in_top_k([0, 0], [[1.0]], 1), tf.errors.InvalidArgumentError),
        (lambda: tf.sort(1), tf.errors.InvalidArgumentError),
        (lambda: tf.sort([1], 1), tf.errors.InvalidArgumentError),
        (lambda: tf.sort([1], [0]), ValueError),
        (lambda: tf.argsort([1], direction="UP"), ValueError),
    ],
)
def test_bad_arguments(call, error):
    with pytest.raises(error):
        call()
