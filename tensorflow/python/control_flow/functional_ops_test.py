"""The ops that hold functions, used directly."""

import signal

import pytest

import tensorflow as tf
from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw


def function_of(body, *shapes):
    tracer = _core.Tracer("body")
    with _core.TraceScope(tracer):
        result = body(*[tracer.add_input(tf.float32, tf.TensorShape(each)) for each in shapes])
    return tracer.finish("body", [result])


def choose(condition, x):
    square, negate = function_of(tf.square, []), function_of(tf.negative, [])
    return raw.If(condition, [x], Tout=[tf.float32], then_branch=square, else_branch=negate)[0]


def until_large(body, x):
    condition = function_of(lambda v: tf.reduce_sum(v) < 100, x.shape)
    return raw.While([x], cond=condition, body=function_of(body, x.shape))[0]


@pytest.mark.parametrize(
    "condition, holds",
    [(2, True), (0.0, False), ("a", True), ("", False), ([0], True), ([], False)],
)
def test_any_tensor_is_a_condition(condition, holds):
    assert choose(tf.constant(condition), tf.constant(3.0)).numpy() == (9 if holds else -3)


def test_eager_uses_have_gradients():
    x = tf.constant(2.0)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = until_large(tf.square, choose(True, x))
    assert (y.numpy(), tape.gradient(y, x).numpy()) == (2**8, 8 * 2**7)


def _double_the_length(v):
    return tf.tile(v, tf.cast(v[:1], tf.int32))


@pytest.mark.parametrize(
    "misuse, message",
    [
        (lambda x: choose(True, x), "must be float32"),
        (lambda x: raw.Case(0, [x], Tout=[tf.float32], branches=[]), "at least one branch"),
        (lambda x: until_large(lambda v: tf.cast(v, tf.int32), x), "must have dtype float32"),
        (lambda x: until_large(_double_the_length, x), "must keep shape"),
        (lambda x: raw.PartitionedCall([x], Tout=[], f=function_of(tf.abs, [1])), "must return 0"),
        (lambda x: raw.PartitionedCall([x, x], Tout=[], f=function_of(tf.abs, [1])), "takes 1"),
    ],
)
def test_misuse_under_a_tape(misuse, message):
    x = tf.constant([2.0])
    with tf.GradientTape() as tape, pytest.raises(tf.errors.InvalidArgumentError, match=message):
        tape.watch(x)
        misuse(x)


def test_a_signal_stops_an_endless_loop():
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            until_large(tf.identity, tf.constant(1.0))
    finally:
        signal.signal(signal.SIGALRM, previous)
