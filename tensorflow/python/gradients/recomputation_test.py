import weakref

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import floats

X = floats(4, dtype=np.float64)


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function], ids=["eager", "traced"])
def test_gradients_to_second_order(wrap):
    w, runs = tf.Variable(X[0]), tf.Variable(0)

    @tf.recompute_grad
    def block(x, power, *, shift):
        runs.assign_add(1)
        return {"y": w * x**power + shift, "count": tf.size(x), "unused": tf.exp(x)}

    @wrap
    def gradients(x, shift):
        with tf.GradientTape() as outer:
            outer.watch(x)
            with tf.GradientTape() as tape:
                tape.watch([x, shift])
                y = block(x, 3, shift=shift)["y"]
            first = tape.gradient(y, [x, w, shift])
        return *first, outer.gradient(first[0], x)

    got = gradients(tf.constant(X), tf.constant(1.0, tf.float64))
    for gradient, want in zip(got, [3 * X[0] * X**2, (X**3).sum(), 4, 6 * X[0] * X], strict=True):
        np.testing.assert_allclose(gradient, want, rtol=1e-12)
    assert runs.numpy() == 2


@pytest.mark.parametrize("recomputes", [False, True])
def test_the_tape_drops_intermediates(recomputes):
    memory = []

    def block(x):
        array = np.ones(4)
        memory.append(weakref.ref(array))
        return x * tf.experimental.dlpack.from_dlpack(array.__dlpack__())

    x = tf.Variable(X)
    with tf.GradientTape() as tape:
        y = (tf.recompute_grad(block) if recomputes else block)(x)
    assert (memory[0]() is None) == recomputes
    np.testing.assert_array_equal(tape.gradient(y, x), np.ones(4))


def test_the_compiler_keeps_both_runs():
    @tf.function
    def step(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = tf.recompute_grad(lambda x: tf.sin(tf.cumsum(x)))(x)
        return y, tape.gradient(y, x)

    plan = str(step.experimental_get_plan(tf.constant(X)))
    # Once forward, once again, and once in reverse for the gradient.
    assert sum("Cumsum" in line for line in plan.splitlines()) == 3, plan
