import numpy as np
import pytest
from scipy.special import log_expit

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, table_test

inf = np.inf


def logistic(labels, logits, weight=1):
    return -weight * labels * log_expit(logits) - (1 - labels) * log_expit(-logits)


def full_poisson(k, log_rate):
    stirling = k * np.log(k) - k + np.log(2 * np.pi * k) / 2
    return np.exp(log_rate) - k * log_rate + np.where(k > 1, stirling, 0)


sigmoid_loss = tf.nn.sigmoid_cross_entropy_with_logits

test_losses = table_test(
    [
        Case(sigmoid_loss, logistic, floats(3, 4, low=0, high=1), floats(3, 4)),
        Case(sigmoid_loss, logistic, np.float32([0, 1, 0.5, 1]), np.float32([0, 0, 0, -200])),
        Case(
            sigmoid_loss,
            [0, 0, inf, inf],
            np.float32([1, 0, 0, 1]),
            np.float32([inf, -inf, inf, -inf]),
            gradients=0,
        ),
        Case(
            tf.nn.weighted_cross_entropy_with_logits,
            logistic,
            floats(3, 4, low=0, high=1),
            floats(3, 4),
            floats(4, low=0),
        ),
        Case(tf.nn.log_poisson_loss, lambda k, x: np.exp(x) - k * x, floats(5, low=0), floats(5)),
        Case(
            tf.nn.log_poisson_loss,
            full_poisson,
            np.float32([0.25, 0.5, 2, 7]),
            floats(4),
            options={"compute_full_loss": True},
        ),
    ]
)


def test_small_losses_keep_their_digits():
    np.testing.assert_allclose(sigmoid_loss([1.0, 0], [40.0, -40]), np.exp(-40), rtol=1e-6)


def test_bad_arguments():
    with pytest.raises(ValueError, match="same shape"):
        sigmoid_loss([1.0], [[1.0, 2]])
    with pytest.raises(ValueError, match="both"):
        sigmoid_loss(logits=[1.0])
