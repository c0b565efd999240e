"""Annotations may name what only a type checker imports."""

import sys

import pytest

import tensorflow as tf

pytestmark = pytest.mark.skipif(
    sys.version_info < (3, 14), reason="Before 3.14, such an annotation fails at the definition."
)


def test_a_function_and_a_gradient_with_undefined_annotations():
    @tf.custom_gradient
    def scaled(x):
        def gradient(upstream: Undefined, variables):  # noqa: F821
            return 3 * upstream, [None]

        return x * weight, gradient

    @tf.function
    def doubled(x: Undefined) -> Undefined:  # noqa: F821
        return 2 * x

    weight, x = tf.Variable(1.0), tf.constant(1.0)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = doubled(scaled(x))
    assert tape.gradient(y, x) == 6


def test_an_extension_type_that_names_a_later_one():
    class Chain(tf.experimental.ExtensionType):
        value: tf.Tensor
        link: Link  # noqa: F821

    class Link(tf.experimental.ExtensionType):
        value: tf.Tensor

    assert Chain(1, Link(2)).link.value == 2
