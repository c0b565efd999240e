import numpy as np
import pytest
from scipy import special

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, ints, table_test

dense_loss = tf.nn.softmax_cross_entropy_with_logits
sparse_loss = tf.nn.sparse_softmax_cross_entropy_with_logits
inf, nan = np.inf, np.nan


def dense_reference(labels, logits, axis=-1):
    return -(labels * special.log_softmax(logits, axis)).sum(axis)


def sparse_reference(labels, logits):
    return dense_reference(np.eye(logits.shape[-1])[labels], logits)


def weights(*shape, dtype=np.float32):
    return floats(*shape, low=0, high=1, dtype=dtype)


test_softmax = table_test(
    [
        case
        for function, reference in [
            (tf.nn.softmax, special.softmax),
            (tf.nn.log_softmax, special.log_softmax),
        ]
        for case in [
            Case(function, lambda x, f=reference: f(x, -1), floats(5, 10), gradients=3),
            Case(function, lambda x, f=reference: f(x, -1), floats(3) + 1000),
            Case(function, lambda x, f=reference: f(x, -1), floats(2, 3, 3001, dtype=np.float64)),
            Case(function, lambda x, f=reference: f(x, -1), floats(2, 5000, dtype=np.float16)),
            Case(function, reference, floats(2, 3, 4, 5), 1),
            Case(function, reference, floats(2, 3, 4), -3),
            Case(function, reference, floats(2, 3), 1),
            Case(function, reference, floats(2, 3, 4), np.int64(-2)),
            Case(function, np.zeros((2, 0)), floats(2, 0)),
        ]
    ]
)

test_cross_entropy = table_test(
    [
        Case(dense_loss, dense_reference, weights(5, 10), floats(5, 10), gradients=3),
        Case(dense_loss, dense_reference, weights(2, 3, 300), floats(2, 3, 300)),
        Case(dense_loss, dense_reference, weights(4), floats(4)),
        Case(dense_loss, dense_reference, weights(4), floats(3, 4), name="shared labels"),
        Case(dense_loss, dense_reference, weights(3, 1), floats(3, 4), name="label column"),
        Case(dense_loss, dense_reference, weights(3, 4), floats(1, 4), needs="rank"),
        Case(dense_loss, dense_reference, weights(2, 3, 4), floats(2, 3, 4), 0),
        Case(dense_loss, dense_reference, np.eye(3, dtype=int), floats(3, 3), dtype=tf.float32),
        Case(dense_loss, np.zeros(2), weights(2, 0), floats(2, 0), needs="rank"),
        Case(dense_loss, dense_reference, *[weights(2, 9, dtype=np.float16) for _ in range(2)]),
        *[
            Case(sparse_loss, sparse_reference, labels, logits, dtype=logits.dtype, gradients=3)
            for labels, logits in [
                (ints(300, low=0), floats(300, 10)),
                (ints(2, 3, low=0, dtype=np.int64), floats(2, 3, 11, dtype=np.float64)),
                (ints(low=0), floats(10, dtype=np.float16)),
                (ints(0), floats(0, 3)),
            ]
        ],
    ]
)


@pytest.mark.parametrize("padding", [(0, 0), (0, 75), (37, 25), (75, 0)])
def test_infinite_logits_give_their_limits(padding):
    logits = np.float32([[-inf, 0], [inf, 3], [inf, -inf], [inf, inf], [-inf, -inf], [nan, 1]])
    expected = np.array([[0, 1], [1, 0], [1, 0], [nan, nan], [nan, nan], [nan, nan]])
    logits = np.pad(logits, [(0, 0), padding], constant_values=-inf)
    expected = np.pad(expected, [(0, 0), padding]) * expected.sum(1, keepdims=True)
    np.testing.assert_array_equal(tf.nn.softmax(logits), expected)
    np.testing.assert_array_equal(tf.nn.log_softmax(logits), special.xlogy(1, expected))


@pytest.mark.parametrize(
    ("loss", "labels"), [(dense_loss, np.eye(3)[[1, 0, 0]]), (sparse_loss, [1, 0, 0])]
)
def test_masked_classes_leave_losses_and_gradients_finite(loss, labels):
    logits = tf.constant([[-inf, 0, 0], [inf, 1, 2], [-inf, 0, 0]])
    with tf.GradientTape() as tape:
        tape.watch(logits)
        losses = loss(labels, logits)
    np.testing.assert_allclose(losses, [np.log(2), 0, inf], rtol=1e-6)
    expected = [[0, -0.5, 0.5], [0, 0, 0], [-1, 0.5, 0.5]]
    np.testing.assert_array_equal(tape.gradient(losses, logits), expected)


INVALID = tf.errors.InvalidArgumentError


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: tf.nn.softmax(1.0), INVALID, "logits"),
        (lambda: tf.nn.softmax([1, 2]), INVALID, "int32"),
        (lambda: tf.nn.log_softmax([[1.0]], axis=2), INVALID, r"axis must be in \[-2, 2\)"),
        (lambda: dense_loss([[0, 1, 0]], [[1.0, 2]]), INVALID, "Incompatible shapes"),
        (lambda: sparse_loss([2], [[1.0, 2]]), INVALID, "label value of 2"),
        (lambda: sparse_loss([-1], [[1.0, 2]]), INVALID, "label value of -1"),
        (lambda: sparse_loss([1.0], [[1.0, 2]]), INVALID, "float32"),
        (lambda: sparse_loss([[1]], [[1.0, 2]]), ValueError, "without their last axis"),
        (lambda: sparse_loss([1, 1], [[1.0, 2]]), ValueError, "without their last axis"),
        (lambda: sparse_loss(1, 1.0), ValueError, "without their last axis"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call()
