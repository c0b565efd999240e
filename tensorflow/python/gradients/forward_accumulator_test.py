import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import floats

Accumulator = tf.autodiff.ForwardAccumulator
X, V = floats(3, dtype=np.float64), floats(3, dtype=np.float64)
both_ways = pytest.mark.parametrize("wrap", [lambda f: f, tf.function], ids=["eager", "traced"])


def _close(got, want):
    np.testing.assert_allclose(got, want, rtol=1e-11, atol=1e-12)


def _cube(x):
    return x * x * x


@tf.function
def _cube_by_control_flow(x):
    y = x
    for i in tf.range(3):
        if i > 0:
            y = y * x
    return y


cubes = pytest.mark.parametrize(
    "cube",
    [_cube, tf.function(_cube), _cube_by_control_flow, tf.recompute_grad(_cube)],
    ids=["plain", "call", "loop", "recomputed"],
)


@both_ways
@cubes
def test_products(wrap, cube):
    @wrap
    def product(x):
        with Accumulator(x, V) as accumulator:
            y = cube(x)
        return accumulator.jvp(y)

    _close(product(tf.constant(X)), 3 * X**2 * V)


@both_ways
@cubes
def test_hessian_vector_products(wrap, cube):
    @wrap
    def products(x):
        with Accumulator(x, V) as outer, tf.GradientTape(persistent=True) as tape:
            tape.watch(x)
            with Accumulator(x, tf.ones_like(x)) as inner:
                y = cube(x)
            gradient = tape.gradient(y, x)
        return (
            outer.jvp(gradient),
            outer.jvp(inner.jvp(y)),
            tape.gradient(outer.jvp(y), x),
            tape.gradient(inner.jvp(y), x) * V,
        )

    for product in products(tf.constant(X)):
        _close(product, 6 * X * V)


def test_third_derivative_of_a_reused_output():
    t = tf.constant(0.25, tf.float64)
    with Accumulator(t, 1.0) as a, Accumulator(t, 1.0) as b, Accumulator(t, 1.0) as c:
        y = _cube(tf.exp(t))
    _close(a.jvp(b.jvp(c.jvp(y))), 27 * np.exp(0.75))
    assert c.jvp(a.jvp(y)) is None


@both_ways
def test_variables(wrap):
    w, table = tf.Variable(X), tf.Variable(X)

    @wrap
    def product():
        with Accumulator({"w": w, "table": table}, {"w": V, "table": 2 * V}) as accumulator:
            y = tf.reduce_sum(w * w) + tf.gather(table, [2, 2, 0])
        return accumulator.jvp([y, w])

    got = product()
    _close(got[0], 2 * X @ V + 2 * V[[2, 2, 0]])
    _close(got[1], V)


@both_ways
def test_custom_gradients(wrap):
    @tf.custom_gradient
    def rounded(x):
        return tf.round(x) + x, lambda g: g * tf.cos(x)

    @wrap
    def product(x):
        with Accumulator(x, V) as accumulator:
            y = rounded(x)
        return accumulator.jvp(y)

    _close(product(tf.constant(X)), np.cos(X) * V)


def test_tangents_outlive_the_sweeps_of_dead_values():
    x = tf.constant(X)
    with Accumulator(x, V) as accumulator:
        kept = y = tf.reshape(2 * x, [3, 1])
        for _ in range(200):
            y = tf.reshape(y * 1.01, [1, 3])
        y = y[0] + kept[:, 0] + x
    _close(accumulator.jvp(y), (2 * 1.01**200 + 3) * V)


def test_unconnected_and_mistakes():
    x, other = tf.constant(X), tf.constant(V)
    with Accumulator(x, 1.0) as accumulator:
        y = tf.stop_gradient(x) * other
        with pytest.raises(ValueError, match="already recording"):
            accumulator.__enter__()
    assert accumulator.jvp(y) is None
    _close(accumulator.jvp(y, "zero"), np.zeros(3))
    _close(accumulator.jvp(x), np.ones(3))
    with pytest.raises(ValueError, match="more than once"):
        Accumulator([x, x], [V, V])
    with pytest.raises(ValueError, match="does not fit"):
        Accumulator(x, V[:2])
