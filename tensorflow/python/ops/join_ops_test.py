import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.testing.op_table import Case, floats, table_test

INVALID = tf.errors.InvalidArgumentError

test_join = table_test(
    [
        Case(
            lambda *xs: tf.concat(xs, 0),
            lambda *xs: np.concatenate(xs),
            floats(2, 3),
            floats(0, 3),
            floats(1, 3),
        ),
        Case(
            lambda x, y, axis: tf.concat([x, y], axis),
            lambda x, y, axis: np.concatenate([x, y], axis),
            floats(2, 1, 2),
            floats(2, 3, 2),
            np.int64(-2),
            static_shape=False,
        ),
        Case(lambda x: tf.concat([x], 0), lambda x: x, floats(2)),
        Case(
            lambda *xs: tf.stack(xs, -1), lambda *xs: np.stack(xs, -1), floats(2, 3), floats(2, 3)
        ),
        Case(
            lambda x: tf.stack([[1, 2], x]),
            lambda x: np.stack([[1, 2], x]).astype(x.dtype),
            floats(2),
        ),
        Case(lambda x: tf.parallel_stack([x]), lambda x: x[None], floats(2)),
        Case(
            lambda *xs: raw.ConcatOffset(1, xs),
            [np.int32([0, 0]), np.int32([0, 3])],
            np.int32([2, 3]),
            np.int32([2, 5]),
        ),
    ]
)

test_split = table_test(
    [
        Case(lambda x: tf.split(x, 2), lambda x: np.split(x, 2), floats(4, 3)),
        Case(lambda x: tf.split(x, 3, -1)[1], lambda x: x[:, 2:4], floats(2, 6)),
        Case(lambda x: tf.split(x, 1, 1), lambda x: [x], floats(2, 3)),
        Case(
            lambda x, sizes, axis: tf.split(x, sizes, axis, num=3),
            lambda x, sizes, axis: np.split(x, [1, 5], axis),
            floats(2, 5),
            np.int32([1, -1, 0]),
            np.int32(1),
            static_shape=False,
        ),
        Case(lambda x: tf.unstack(x, 3, axis=1), lambda x: list(x.swapaxes(0, 1)), floats(2, 3, 2)),
    ]
)


@pytest.mark.parametrize("shape", [(5000, 30), (3, 70_000), (40, 4000)])
def test_large_round_trip(shape):
    whole = np.arange(np.prod(shape), dtype=np.int32).reshape(shape)
    parts = tf.split(whole, [1, 7, -1], axis=1)
    for part, expected in zip(parts, np.split(whole, [1, 8], axis=1)):
        np.testing.assert_array_equal(part, expected)
    np.testing.assert_array_equal(tf.concat(parts, 1), whole)


def test_strings_and_empty_lists():
    assert tf.stack([["a", "b"], ["c", "d"]], 1).numpy().tolist() == [[b"a", b"c"], [b"b", b"d"]]
    assert tf.stack([]).shape == [0]
    assert tf.unstack(tf.zeros([0, 2])) == []


@pytest.mark.parametrize(
    ("axis", "expected"), [(0, [[[0, 0], [2, 2]], [[1, 1], [0, 0]]]), (1, [[[0, 0], [2, 2]]] * 2)]
)
def test_concat_keeps_gradients_sparse(axis, expected):
    parts = [tf.ones([2, 2]), tf.ones([2, 2])]
    with tf.GradientTape() as tape:
        tape.watch(parts)
        rows = tf.gather(tf.concat(parts, axis), [1, 2, 1] if axis == 0 else [1, 1])
    gradients = tape.gradient(rows, parts)
    assert all(isinstance(gradient, tf.IndexedSlices) for gradient in gradients)
    np.testing.assert_array_equal([tf.convert_to_tensor(each) for each in gradients], expected)


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (INVALID, "at least", lambda: tf.concat([], 0)),
        (INVALID, "tf.stack", lambda: tf.concat([1, 2], 0)),
        (INVALID, "except along axis 0", lambda: tf.concat([[[1]], [[1, 2]]], 0)),
        (INVALID, "except along axis 0", lambda: tf.concat([[[1]], [1]], 0)),
        (INVALID, "axis must be in", lambda: tf.concat([[1], [2]], 1)),
        (INVALID, "must be equal", lambda: tf.stack([[1, 2], [3]])),
        (ValueError, "axis must be in", lambda: tf.stack([1, 2], 1)),
        (INVALID, "equal parts", lambda: tf.split([1, 2, 3], 2)),
        (INVALID, "positive", lambda: tf.split([1], 0)),
        (INVALID, "add up to 3", lambda: tf.split([1, 2, 3], [4, -1])),
        (INVALID, "all but one", lambda: tf.split([1, 2, 3], [-1, -1])),
        (ValueError, "Python integer", lambda: tf.split([1], tf.constant(1))),
        (INVALID, "num", lambda: tf.unstack([1, 2], 3)),
        (ValueError, "axis must be in", lambda: tf.unstack(1)),
    ],
)
def test_bad_input(error, message, call):
    with pytest.raises(error, match=message):
        call()
