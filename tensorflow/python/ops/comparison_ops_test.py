import ml_dtypes
import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.testing.op_table import Case, floats, table_test

EQUALITY = [(tf.equal, np.equal), (tf.not_equal, np.not_equal)]
ORDER = [
    (tf.less, np.less),
    (tf.less_equal, np.less_equal),
    (tf.greater, np.greater),
    (tf.greater_equal, np.greater_equal),
]
LOGIC = [
    (tf.logical_and, np.logical_and),
    (tf.logical_or, np.logical_or),
    (tf.math.logical_xor, np.logical_xor),
]
TESTS = [(tf.math.is_nan, np.isnan), (tf.math.is_inf, np.isinf), (tf.math.is_finite, np.isfinite)]
FLOATS = [
    np.array([np.nan, -np.inf, -1, -0.0, 0, 1, np.inf]).astype(dtype)
    for dtype in (np.float16, ml_dtypes.bfloat16, np.float32, np.float64)
]
INTEGERS = [
    np.array([-2, -1, 0, 1]).astype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)
]
TRUTHS = np.array([False, True])


def all_pairs(functions, operands):
    return [
        Case(*pair, x[:, None], x, gradients=0, name=x.dtype.name)
        for pair in functions
        for x in operands
    ]


test_comparisons = table_test(
    all_pairs(EQUALITY + ORDER, FLOATS + INTEGERS)
    + all_pairs(EQUALITY, [np.complex64([1, 1j, 1 + 1j]), np.array([b"", b"a", b"ab"]), TRUTHS])
    + all_pairs(LOGIC, [TRUTHS])
    + [Case(*pair, x, gradients=0, name=x.dtype.name) for pair in TESTS for x in FLOATS]
    + [
        Case(tf.logical_not, np.logical_not, TRUTHS),
        Case(tf.less, np.less, floats(40001, dtype=np.float16), 0.5, gradients=0, name="long"),
        Case(
            raw.ApproximateEqual,
            [True, False],
            np.float32([1, 2]),
            np.float32([1.05, 2.2]),
            0.1,
            gradients=0,
        ),
        Case(raw.Equal, False, np.int32([1, 2]), np.int32([1, 2, 3]), False, name="mismatch"),
        Case(raw.NotEqual, True, np.int32([1, 2]), np.int32([1, 2, 3]), False, name="mismatch"),
        Case(raw.Equal, [True, False], np.int32([1, 2]), np.int32([1]), False, name="tolerant"),
    ]
)


def test_shapes_must_broadcast():
    with pytest.raises(tf.errors.InvalidArgumentError, match="Incompatible shapes"):
        tf.equal([1, 2], [1, 2, 3])


def by_rows(condition, t, e):
    return np.where(condition[:, None], t, e)


test_selection = table_test(
    [
        Case(raw.SelectV2, np.where, floats(2, 1) > 0, floats(3), floats(2, 3), dtype=tf.float32),
        Case(
            raw.SelectV2,
            np.where,
            TRUTHS,
            floats(dtype=np.complex128),
            floats(3, 1, dtype=np.complex128),
        ),
        Case(raw.SelectV2, [b"c", b"b"], TRUTHS, np.array([b"a", b"b"]), "c"),
        Case(raw.Select, np.where, floats(2, 3) > 0, floats(2, 3), floats(2, 3), dtype=tf.float32),
        Case(raw.Select, np.where, np.True_, floats(2), floats(2), name="scalar", dtype=tf.float32),
        Case(
            raw.Select, by_rows, TRUTHS, floats(2, 3), floats(2, 3), name="rows", dtype=tf.float32
        ),
    ]
)


@pytest.mark.parametrize("shapes", [[(3,), (2, 3), (2, 3)], [(2,), (2,), ()], [(1,), (), ()]])
def test_the_older_select_does_not_broadcast(shapes):
    with pytest.raises(tf.errors.InvalidArgumentError, match="Select"):
        raw.Select(np.ones(shapes[0], bool), np.ones(shapes[1]), np.ones(shapes[2]))
