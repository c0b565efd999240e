"""Loops with a known number of turns that use shapes and lists unlike a recurrent model."""

import numpy as np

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
