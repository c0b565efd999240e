from functools import partial

import numpy as np
import pytest
from scipy.special import logsumexp
from sklearn.metrics import confusion_matrix

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, ints, table_test


def normalize(x, axis=None):
    return x / np.sqrt(np.maximum(np.sum(abs(x) ** 2, axis, keepdims=True), 1e-12))


test_statistics = table_test(
    [
        *[
            Case(function, partial(reference, **options), floats(2, 3, 4), options=options)
            for function, reference in (
                (tf.reduce_logsumexp, logsumexp),
                (tf.math.reduce_variance, np.var),
                (tf.math.reduce_std, np.std),
            )
            for options in ({}, {"axis": 1}, {"axis": (0, -1), "keepdims": True})
        ],
        Case(
            tf.reduce_logsumexp,
            [1000 + np.log(2), -np.inf, np.inf, -1000],
            np.array([[1000, 1000], [-np.inf, -np.inf], [np.inf, 0], [-1000, -np.inf]]),
            1,
            gradients=0,
        ),
        Case(tf.reduce_logsumexp, logsumexp, np.zeros(70000, np.float16), gradients=0),
        Case(tf.math.reduce_variance, np.var, np.float32([10001, 10002, 10003]), gradients=0),
        Case(tf.math.reduce_variance, np.var, floats(5, dtype=np.complex64), dtype=tf.float32),
        Case(tf.math.reduce_std, np.std, np.float16([-500, 500]), gradients=0),
        Case(tf.math.count_nonzero, np.count_nonzero, ints(9, 4, low=0, high=2), 0, dtype=tf.int64),
        Case(tf.math.count_nonzero, 2, np.array([0.0, -0.0, np.nan, 1e-30])),
        Case(
            tf.math.count_nonzero,
            [2],
            np.array([b"", b"0", b" "], object),
            None,
            True,
            tf.int32,
            dtype=tf.int32,
        ),
        Case(tf.math.zero_fraction, 0.25, np.array([[0, 1], [2, 3]]), dtype=tf.float32),
        Case(tf.math.zero_fraction, np.nan, ints(0), dtype=tf.float32),
        Case(tf.math.l2_normalize, normalize, floats(3, 4), 1),
        Case(tf.math.l2_normalize, normalize, floats(3, 2, dtype=np.complex64)),
        Case(tf.math.l2_normalize, normalize, np.float16([[0, 0], [300, 400]]), 1, gradients=0),
        Case(tf.math.l2_normalize, [0.5], np.float32([1]), options={"epsilon": 4, "dim": 0}),
    ]
)

test_confusion_matrix = table_test(
    [
        Case(
            tf.math.confusion_matrix,
            confusion_matrix,
            ints(60, low=0, high=4),
            ints(60, low=0, high=4),
            static_shape=False,
        ),
        Case(
            lambda labels, predictions, weights: tf.math.confusion_matrix(
                labels, predictions, 3, weights, weights.dtype
            ),
            [[0, 0.5, 0], [0, 4, 0], [0, 0, 0]],
            np.array([[0], [1], [1]]),
            np.array([1, 1, 1]),
            np.float32([0.5, 1.5, 2.5]),
            dtype=tf.float32,
            needs="rank",
        ),
    ]
)


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: tf.math.reduce_variance([1, 2]), TypeError),
        (lambda: tf.math.l2_normalize([1.0], axis=0, dim=0), ValueError),
        (lambda: tf.math.confusion_matrix([0, -1], [0, 1]), tf.errors.InvalidArgumentError),
        (lambda: tf.math.confusion_matrix([0, 2], [0, 1], 2), tf.errors.InvalidArgumentError),
        (lambda: tf.math.confusion_matrix([0], [0, 1]), tf.errors.InvalidArgumentError),
        (lambda: tf.math.confusion_matrix([0], [0], weights=[1, 2]), ValueError),
    ],
)
def test_bad_arguments(call, error):
    with pytest.raises(error):
        call()
