import numpy as np
import pytest

import tensorflow as tf


def test_sources_keep_their_structure_and_may_be_unconnected():
    x, unused, frozen = tf.Variable(3.0), tf.Variable([1.0]), tf.Variable(2.0, trainable=False)
    with tf.GradientTape(persistent=True) as tape:
        y = x * x * frozen + tf.stop_gradient(x)
    assert tape.gradient(y, {"x": x, "rest": [unused, frozen]}) == {"x": 12, "rest": [None, None]}
    assert tape.gradient(y, unused, unconnected_gradients="zero").numpy().tolist() == [0]
    assert tape.gradient(x, x) == 1
    assert tape.gradient([y, y], x, output_gradients=[2.0, None]) == 36
    assert [v.ref() for v in tape.watched_variables()] == [x.ref()]


def test_an_ordinary_tape_serves_once():
    x = tf.Variable(1.0)
    with tf.GradientTape() as tape:
        y = x * 2
    assert tape.gradient(y, x) == 2
    with pytest.raises(RuntimeError, match="non-persistent"):
        tape.gradient(y, x)


def test_nested_tapes_give_higher_orders():
    x = tf.constant(2.0)
    with tf.GradientTape() as outer:
        outer.watch(x)
        with tf.GradientTape() as inner:
            inner.watch(x)
            middle = x * x
            y = middle * x
        slope, of_middle = inner.gradient(y, [x, middle])
    assert (slope, of_middle, outer.gradient(slope, x)) == (12, 2, 12)


def test_pausing_resetting_and_explicit_watching():
    x, w = tf.Variable(2.0), tf.Variable(5.0)
    with tf.GradientTape(watch_accessed_variables=False) as tape:
        tape.watch(w)
        tape.reset()
        tape.watch(x)
        with tape.stop_recording():
            paused = x * x
        y = paused * x * w
    assert tape.gradient(y, [x, w]) == [20, None]


def test_the_gradient_uses_the_value_that_was_read():
    x = tf.Variable(3.0)
    with tf.GradientTape() as tape:
        y = x * x
        x.assign_add(100.0)
    assert tape.gradient(y, x) == 6


def test_gathers_give_sparse_gradients_until_a_dense_one_joins():
    table = tf.Variable(tf.ones([4, 2]))
    with tf.GradientTape(persistent=True) as tape:
        rows = tf.reduce_sum(tf.gather(table, [1, 1])) + tf.reduce_sum(tf.gather(table, [3]))
        everything = rows + tf.reduce_sum(table)
    sparse = tape.gradient(rows, table)
    assert sorted(sparse.indices.numpy()) == [1, 1, 3]
    np.testing.assert_array_equal(tf.convert_to_tensor(sparse)[:, 0], [0, 2, 0, 1])
    np.testing.assert_array_equal(tape.gradient(everything, table)[:, 0], [1, 3, 1, 2])


def test_a_long_chain_needs_no_deep_stack():
    x = tf.Variable(1.0)
    with tf.GradientTape() as tape:
        y = x * 1
        for _ in range(20_000):
            y = y + x
    assert tape.gradient(y, x) == 20_001


def test_objects_that_act_as_variables_are_watched_through_their_handles():
    class Wrapper:
        _should_act_as_resource_variable = True

        def __init__(self):
            self.inner = tf.Variable(3.0, trainable=False)
            self.handle = self.inner.handle

        def __tf_tensor__(self, dtype=None, name=None):
            return self.inner.value()

    wrapper = Wrapper()
    with tf.GradientTape() as tape:
        tape.watch(wrapper)
        y = tf.square(wrapper)
    assert tape.gradient(y, wrapper) == 6


def test_errors_name_their_cause():
    x = tf.Variable(1.0)
    with tf.GradientTape() as tape:
        with pytest.raises(ValueError, match="float"):
            tape.watch(1.0)
        y = tf.raw_ops.PreventGradient(input=x, message="not here")
    with pytest.raises(LookupError, match="not here"):
        tape.gradient(y, x)
