"""Loops with a known number of turns that are unlike a recurrent model."""

import numpy as np
import pytest

import tensorflow as tf

TURNS, WIDTH = 200, 100_000


def test_a_condition_sees_a_vector_of_integers_grow():
    @tf.function
    def count():
        return tf.while_loop(
            lambda i, x: (i < tf.size(x)) & (i < 5),
            lambda i, x: (i + 1, tf.concat([x, [x[i] + 1]], 0)),
            (0, tf.constant([1])),
            shape_invariants=(tf.TensorShape([]), tf.TensorShape([None])),
        )[1]

    np.testing.assert_array_equal(count(), [1, 2, 3, 4, 5, 6])


def test_a_constant_is_read_back_from_a_list_whole():
    @tf.function
    def scale(x):
        factors = tf.TensorArray(tf.int32, 3, element_shape=[3], clear_after_read=False)
        for i in tf.range(3):
            factors = factors.write(i, [1, 2, 3])
            x = x * tf.cast(factors.read(i), x.dtype) + tf.gather(x, i)
        return x, factors.stack()

    expected = np.ones(3)
    for i in range(3):
        expected = expected * [1, 2, 3] + expected[i]
    x, factors = scale(tf.ones(3))
    np.testing.assert_array_equal(x, expected)
    np.testing.assert_array_equal(factors, [[1, 2, 3]] * 3)


def run_without_rows_of_all_turns(function, x):
    compiled = tf.function(function)
    assert f"[{TURNS},{WIDTH}]" not in compiled.experimental_get_plan(x)
    return compiled(x)


def test_elements_that_are_read_in_turn_are_not_copied_for_each_turn():
    def total(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            rows = tf.TensorArray(x.dtype, 3, clear_after_read=False).unstack(x)
            _, y = tf.while_loop(
                lambda i, _: i < TURNS, lambda i, y: (i + 1, rows.read(i % 3) - y), (0, x[0])
            )
        return y, tape.gradient(y, x)

    x = np.random.default_rng(0).integers(9, size=(3, WIDTH)).astype(np.float32)
    weights = np.eye(3)[0]
    for i in range(TURNS):
        weights = np.eye(3)[i % 3] - weights
    y, gradient = run_without_rows_of_all_turns(total, tf.constant(x))
    np.testing.assert_array_equal(y, weights @ x)
    np.testing.assert_array_equal(gradient, np.broadcast_to(weights[:, None], x.shape))


def test_elements_that_are_overwritten_are_not_kept():
    def last_two(x):
        ring = tf.TensorArray(x.dtype, 2)
        for i in tf.range(TURNS):
            x += 1
            ring = ring.write(i % 2, x)
        return ring.stack()

    result = run_without_rows_of_all_turns(last_two, tf.zeros(WIDTH))
    np.testing.assert_array_equal(result, np.broadcast_to([[TURNS - 1], [TURNS]], (2, WIDTH)))


@pytest.mark.parametrize("in_branch", [False, True])
def test_the_clock_is_read_on_each_turn(in_branch):
    @tf.function
    def times(flag):
        def now(_):
            if not in_branch:
                return tf.timestamp()
            return tf.cond(flag, tf.timestamp, lambda: tf.zeros([], tf.float64))

        return tf.map_fn(now, tf.range(1000), fn_output_signature=tf.float64)

    assert len(np.unique(times(tf.constant(True)))) > 1


def test_terms_that_cancel_within_a_turn_are_not_totalled_apart():
    @tf.function
    def total(x, weights, offset):
        result = tf.zeros_like(x)
        for _ in tf.range(TURNS):
            x = x @ weights
            result += (x + offset) + -offset
        return result

    x = np.array([[1, 2, 3]], np.float32)
    np.testing.assert_array_equal(total(x, tf.eye(3), tf.fill([1, 3], 1e7)), TURNS * x)
