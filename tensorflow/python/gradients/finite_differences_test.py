import numpy as np
import pytest

import tensorflow as tf


def test_a_jacobian_per_argument():
    for by_a, by_b in tf.test.compute_gradient(tf.multiply, [[1.0, 2.0], 3.0]):
        assert by_a.dtype == np.float32
        np.testing.assert_allclose(by_a, 3 * np.eye(2), atol=1e-3)
        np.testing.assert_allclose(by_b, [[1], [2]], atol=1e-3)


def test_a_complex_number_counts_as_two():
    for (jacobian,) in tf.test.compute_gradient(tf.square, [1 + 2j]):
        np.testing.assert_allclose(jacobian, [[2, -4], [4, 2]])


def test_shows_a_wrong_gradient():
    (analytic,), (numeric,) = tf.test.compute_gradient(tf.grad_pass_through(tf.square), [2.0], 0.5)
    assert (analytic.item(), numeric.item()) == (1, 4)


def test_needs_a_list():
    with pytest.raises(ValueError, match="list or tuple"):
        tf.test.compute_gradient(tf.square, tf.ones(2))
