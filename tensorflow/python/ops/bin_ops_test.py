import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, ints, table_test

ROWS = np.array([[[1, 3, 3, 7]], [[0, 0, 2, 9]]])
VALUES = np.array([[[3, 8, 0]], [[0, 1, 9]]])
WITH_NAN = np.array([-np.inf, 1, 1, np.nan], np.float32)

test_searchsorted = table_test(
    [
        Case(tf.searchsorted, [[[1, 4, 0]], [[0, 2, 3]]], ROWS, VALUES, dtype=np.int32),
        Case(tf.searchsorted, [[[3, 4, 0]], [[2, 2, 4]]], ROWS, VALUES, "right", tf.int64),
        *(
            Case(
                tf.searchsorted, np.searchsorted, rows, WITH_NAN, side, dtype=np.int32, gradients=0
            )
            for side in ("left", "right")
            for rows in (WITH_NAN, WITH_NAN[:0])
        ),
    ]
)


def counted(reference, *inputs, **options):
    return Case(
        tf.math.bincount, reference, *inputs, options=options, static_shape=False, gradients=0
    )


test_bincount = table_test(
    [
        counted(np.bincount, ints(20, low=0)),
        counted(lambda x: np.bincount(x.ravel(), minlength=12), ints(2, 5, low=0), minlength=12),
        counted([0, 2], np.int32([1, 1, 3]), maxlength=2),
        counted(np.zeros(0, np.int32), np.int32([])),
        counted(np.bincount, ints(9, low=0), floats(9, dtype=np.float64)),
        counted([[0, 1, 0], [1, 0, 1]], np.int32([[1, 1], [0, 2]]), axis=-1, binary_output=True),
    ]
)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: tf.math.bincount([2, -1]),
        lambda: tf.math.bincount([1, 2], [1.0]),
        lambda: tf.searchsorted([[1, 2], [3, 4]], [2]),
    ],
)
def test_mistakes(mistake):
    with pytest.raises(tf.errors.InvalidArgumentError):
        mistake()
