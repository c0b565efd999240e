import functools
import gc
import weakref

import numpy as np
import pytest

import tensorflow as tf


def gradients(function, *sources):
    with tf.GradientTape() as tape:
        tape.watch(sources)
        result = function()
    return tape.gradient(result, list(sources))


@tf.custom_gradient
def softplus(x):
    e = tf.exp(x)
    return tf.math.log(1 + e), lambda upstream: upstream * (1 - 1 / (1 + e))


def test_it_replaces_the_gradient_and_can_itself_be_differentiated():
    x = tf.constant([100.0, 0.0])
    np.testing.assert_array_equal(gradients(lambda: softplus(x), x)[0], [1, 0.5])
    zero = tf.constant(0.0)
    assert gradients(lambda: gradients(lambda: softplus(zero), zero), zero) == [0.25]


def test_variables_methods_and_unused_results():
    class Layer:
        weight = tf.Variable(3.0)

        @tf.custom_gradient
        def __call__(self, x):
            def gradient(first, second, variables):
                assert variables[0] is self.weight
                return 10 * first + second, [20 * first]

            return (x * self.weight, x), gradient

    x = tf.constant(1.0)
    assert gradients(lambda: Layer()(x)[0], x, Layer.weight) == [10, 20]
    assert gradients(lambda: tf.grad_pass_through(tf.round)(x), x) == [1]


def test_mistakes_in_the_gradient_function_are_reported():
    weight, x = tf.Variable(1.0), tf.constant(1.0)
    with pytest.raises(TypeError, match="`variables`"):
        tf.custom_gradient(lambda x: (x * weight, lambda g: g))(x)
    with pytest.raises(ValueError, match="must return 1 gradients"):
        gradients(lambda: tf.custom_gradient(lambda x: (x, lambda g: (g, g)))(x), x)
    with pytest.raises(ZeroDivisionError):
        gradients(lambda: tf.custom_gradient(lambda x: (x, lambda g: 1 / 0))(x), x)


@pytest.mark.parametrize("in_branch", [False, True])
def test_a_dropped_function_frees_its_gradient_closures(in_branch):
    closures = []

    def body(x):
        doubled = x * 2

        @tf.custom_gradient
        def scaled(y):
            gradient = lambda upstream: upstream * doubled
            closures.append(weakref.ref(gradient))
            return y * 3, gradient

        return tf.cond(x > 0, lambda: scaled(x), lambda: x) if in_branch else scaled(x)

    function, x = tf.function(body), tf.constant(5.0)
    assert gradients(functools.partial(function, x), x) == [10]
    del function
    gc.collect()
    assert [closure() for closure in closures] == [None]


def test_an_argument_that_acts_as_a_variable_but_holds_a_tensor():
    value = tf.constant(2.0)

    class Wrapper:
        _should_act_as_resource_variable = True

        def __tf_tensor__(self, dtype=None, name=None):
            return value

    @tf.custom_gradient
    def square(x):
        return tf.square(x), lambda gradient: 7 * gradient

    with tf.GradientTape() as tape:
        tape.watch(value)
        result = square(Wrapper())
    assert (result, tape.gradient(result, value)) == (4, 7)
