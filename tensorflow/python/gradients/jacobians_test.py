import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import floats

X, FIRST, SECOND = (floats(*shape, dtype=np.float64) for shape in [(2, 3), (3, 4), (4, 5)])
SLOPES = 1 - np.tanh(X @ FIRST) ** 2
BY_INPUT = np.einsum("ih,bh,ho->boi", FIRST, SLOPES, SECOND)
BY_FIRST = np.einsum("bi,bh,ho->boih", X, SLOPES, SECOND)

every_option = pytest.mark.parametrize(
    "options",
    [{}, {"parallel_iterations": 3}, {"parallel_iterations": 99}, {"experimental_use_pfor": False}],
    ids=str,
)
every_way = pytest.mark.parametrize(
    "wrap",
    [
        lambda f: f,
        tf.function,
        tf.function(input_signature=[tf.TensorSpec([None, 3], tf.float64)]),
    ],
    ids=["eager", "traced", "any-batch"],
)


def _close(got, want):
    assert got.shape == want.shape
    np.testing.assert_allclose(got, want, rtol=1e-9, atol=1e-12)


@every_way
@every_option
def test_a_network(wrap, options):
    first = tf.Variable(FIRST)

    @wrap
    def derivatives(x):
        with tf.GradientTape(persistent=True) as tape:
            tape.watch(x)
            y = tf.tanh(x @ first) @ SECOND
        full = tape.jacobian(y, {"x": x, "first": first}, **options)
        per_row = tape.batch_jacobian(y, x, **options)
        assert full["first"].shape[1:] == (5, 3, 4) and per_row.shape[1:] == (5, 3)
        return full, per_row

    full, per_row = derivatives(tf.constant(X))
    _close(full["x"], np.einsum("boi,bc->boci", BY_INPUT, np.eye(2)))
    _close(full["first"], BY_FIRST)
    _close(per_row, BY_INPUT)


@every_way
@every_option
def test_under_an_outer_tape(wrap, options):
    @wrap
    def second_derivative(x):
        with tf.GradientTape(persistent=True) as outer:
            outer.watch(x)
            with tf.GradientTape(persistent=True) as inner:
                inner.watch(x)
                y = tf.sin(x)
            slopes = inner.batch_jacobian(y, x, **options)
        return outer.gradient(slopes, x), outer.batch_jacobian(slopes, x)

    summed, whole = second_derivative(tf.constant(X))
    _close(summed, -np.sin(X))
    _close(whole, np.einsum("bi,ij,ik->bijk", -np.sin(X), np.eye(3), np.eye(3)))


@every_way
def test_through_calls_branches_and_loops(wrap):
    @tf.function
    def cube(x):
        y = tf.ones_like(x)
        for _ in tf.range(3):
            y = y * x if tf.size(x) > 0 else y
        return y

    @wrap
    def derivative(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = cube(x)
        return tape.batch_jacobian(y, x)

    _close(derivative(tf.constant(X)), 3 * X[:, :, None] ** 2 * np.eye(3))


@every_option
def test_sparse_unconnected_and_empty(options):
    table, unused = tf.Variable(X), tf.Variable(FIRST[:2])
    with tf.GradientTape(persistent=True) as tape:
        rows = tf.gather(table, [1, 1, 0])
        total, nothing = tf.reduce_sum(rows), rows[:0]
    sparse, absent = tape.jacobian(rows, [table, unused], **options)
    _close(sparse, np.einsum("rt,ij->ritj", np.eye(2)[[1, 1, 0]], np.eye(3)))
    assert absent is None
    _close(tape.jacobian(rows, unused, "zero", **options), np.zeros((3, 3, 2, 4)))
    _close(tape.batch_jacobian(rows[:2], unused, **options), np.zeros((2, 3, 4)))
    _close(tape.jacobian(total, table, **options), np.array([[1.0] * 3, [2.0] * 3]))
    assert tape.jacobian(nothing, table, **options).shape == (0, 3, 2, 3)


def test_mistakes():
    x = tf.Variable(X)
    with tf.GradientTape() as tape:
        y, turned = x * x, tf.transpose(x)
    with pytest.raises(RuntimeError, match="persistent=True"):
        tape.jacobian(y, x, experimental_use_pfor=False)
    with pytest.raises(ValueError, match="parallel_iterations"):
        tape.jacobian(y, x, parallel_iterations=1)
    with pytest.raises(ValueError, match="same first axis"):
        tape.batch_jacobian(turned, x)
    with pytest.raises(ValueError, match="rank at least 2"):
        tape.batch_jacobian(y[0], x)
    tape.jacobian(y, x)
    with pytest.raises(RuntimeError, match="non-persistent"):
        tape.jacobian(y, x)


def test_all_rows_go_back_through_a_loop_together():
    @tf.function
    def derivative(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = x
            for _ in tf.range(3):
                y = tf.square(y)
        return tape.jacobian(y, x)

    x = tf.constant(X[0])
    _close(derivative(x), np.diag(8 * X[0] ** 7))
    assert "TensorListStack" not in str(derivative.experimental_get_plan(x))
