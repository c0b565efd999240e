import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.testing.op_table import Case, floats, table_test

INVALID = tf.errors.InvalidArgumentError
PADDINGS = np.int32([[1, 2], [0, 0], [2, 1]])


def replace_columns(x, value):
    x = x.copy()
    x[:, 3::-2] = value
    return x


def update_columns(x, value):
    return raw.TensorStridedSliceUpdate(x, [0, 3], [0, 0], [1, -2], value, begin_mask=1, end_mask=3)


test_slice = table_test(
    [
        Case(
            tf.slice,
            lambda x, *_: x[1:3, 2:],
            floats(4, 5),
            np.int32([1, 2]),
            np.int32([2, -1]),
            static_shape=False,
        ),
        Case(lambda x: tf.slice(x, [3], [0]), lambda x: x[3:], floats(3)),
        Case(
            tf.strided_slice,
            lambda x, *_: x[1:3, 0:-1],
            floats(4, 3, 2),
            np.int64([1, 0]),
            np.int64([3, -1]),
            static_shape=False,
        ),
        Case(
            tf.strided_slice,
            lambda x, *_: x[9:0:-2],
            floats(5),
            np.int16([9]),
            np.int16([0]),
            np.int16([-2]),
            static_shape=False,
        ),
        Case(update_columns, replace_columns, floats(3, 4), floats(3, 2)),
        Case(update_columns, replace_columns, floats(3, 4), floats(1, 3, 1)),
    ]
)

test_pad = table_test(
    [
        Case(tf.pad, np.pad, floats(3, 2, 3), PADDINGS, static_shape=False),
        Case(tf.pad, np.pad, floats(0, 2), np.int64([[1, 0], [0, 1]]), static_shape=False),
        Case(lambda x: tf.pad(x, [[0, 0]]), lambda x: x, floats(2)),
        Case(
            lambda x: tf.pad(x, PADDINGS, constant_values=7),
            lambda x: np.pad(x, PADDINGS, constant_values=7),
            floats(1, 2, 2),
        ),
        Case(
            lambda x, p: tf.pad(x, p, "reflect"),
            lambda x, p: np.pad(x, p, "reflect"),
            floats(3, 2, 3),
            PADDINGS,
            static_shape=False,
        ),
        Case(
            lambda x, p: tf.pad(x, p, "SYMMETRIC"),
            lambda x, p: np.pad(x, p, "symmetric"),
            floats(2, 3),
            PADDINGS[:2],
            static_shape=False,
        ),
    ]
)


def test_pad_strings():
    assert tf.pad(["a"], [[1, 0]]).numpy().tolist() == [b"", b"a"]
    assert tf.pad(["a"], [[0, 1]], constant_values="z").numpy().tolist() == [b"a", b"z"]


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (INVALID, "does not fit", lambda: tf.slice([1, 2], [1], [2])),
        (INVALID, "does not fit", lambda: tf.slice([1, 2], [-1], [1])),
        (INVALID, "does not fit", lambda: tf.slice([1, 2], [3], [-1])),
        (INVALID, "does not fit", lambda: tf.slice([1, 2], np.int64([1]), [2**63 - 1])),
        (INVALID, "each axis", lambda: tf.slice([1, 2], [0, 0], [1, 1])),
        (INVALID, "one length", lambda: tf.strided_slice([1, 2], [0], [1, 1])),
        (INVALID, "slice and of dy", lambda: raw.StridedSliceGrad([4], [0], [2], [1], [1.0])),
        (INVALID, "negative", lambda: tf.pad([1], [[1, -1]])),
        (INVALID, r"\[rank,2\]", lambda: tf.pad([1], [1, 1])),
        (INVALID, "overflows", lambda: tf.pad([1], [[2**62, 2**62]])),
        (INVALID, "cannot be padded", lambda: tf.pad([1, 2], [[2, 0]], "REFLECT")),
        (INVALID, "have been padded", lambda: raw.MirrorPadGrad([1.0], [[1, 1]], "REFLECT")),
        (ValueError, "mode", lambda: tf.pad([1], [[1, 1]], "WRAP")),
    ],
)
def test_bad_input(error, message, call):
    with pytest.raises(error, match=message):
        call()
