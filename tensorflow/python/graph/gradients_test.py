import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.bindings import _core


def traced(function, *values):
    results = tf.function(function)(*map(tf.constant, values))
    return [None if result is None else result.numpy().tolist() for result in results]


def test_options():
    def f(a, unused):
        b = 2 * a
        y = a * b
        return [
            *tf.gradients(y, [a, b, unused]),
            *tf.gradients(y, [a, b], stop_gradients=[b]),
            *tf.gradients([y, b], a, grad_ys=[10.0, None]),
            *tf.gradients(y, unused, unconnected_gradients="zero"),
            *tf.gradients(tf.gradients(y, a), a),
        ]

    assert traced(f, 3.0, 1.0) == [12, 3, None, 6, 3, 122, 0, 4]
    with pytest.raises(RuntimeError, match="GradientTape"):
        tf.gradients(tf.ones(1), tf.ones(1))


def test_captures_calls_and_branches():
    v, outer = tf.Variable(2.0), tf.constant(5.0)
    inner = tf.function(lambda x: tf.cond(x > 0, lambda: x * v * v, lambda: x))
    assert traced(lambda x: tf.gradients(inner(x) * outer, [x, v, outer]), 3.0) == [20, 60, 12]


def test_hessians():
    matrix = np.float32([[1, 2], [3, 4]])

    def f(x, z):
        return tf.hessians(tf.tensordot(x, tf.linalg.matvec(matrix, x), 1) + z, [x, z])

    assert traced(f, [1.0, -1.0], 0.0) == [(matrix + matrix.T).tolist(), 0]


def test_gradient_override_map():
    @tf.RegisterGradient("Tripled")
    def tripled(op, gradient):
        assert (op.type, op.get_attr("T")) == ("Square", tf.float32)
        return 3 * gradient * op.outputs[0]

    def f(x, names):
        with tf.compat.v1.get_default_graph().gradient_override_map(names):
            y = tf.square(x) + tf.sign(x)
        return tf.gradients(y + tf.square(x), x)

    assert traced(lambda x: f(x, {"Square": "Tripled", "Sign": "Identity"}), 2.0) == [12 + 1 + 4]
    for name in ("Missing", "Mul"):
        with pytest.raises(LookupError, match=name):
            traced(lambda x, name=name: f(x, {"Square": name}), 2.0)


def test_registering_for_an_op():
    for name in ("Square", "StopGradient"):
        with pytest.raises(KeyError):
            tf.no_gradient(name)

    @tf.RegisterGradient("EagerPyFunc")
    def halved(op, gradient):
        return [gradient / 2]

    callback = _core.callback(lambda values: values)
    x = tf.Variable(1.0)
    with tf.GradientTape() as tape:
        y = tf.raw_ops.EagerPyFunc(input=[x], token="", Tout=[tf.float32], _callback=callback)
    assert tape.gradient(y, x).numpy() == 0.5
