import collections

import numpy as np
import pytest

import tensorflow as tf

State = collections.namedtuple("State", "c h")
X = tf.ones([2, 200])


class Cell(tf.Module):
    state_size = State(200, 200)
    output_size = 200

    def __call__(self, inputs, state):
        return 3 * inputs, State(state.c + 1, state.h + 1)


def step(wrapper):
    return wrapper(X, wrapper.get_initial_state(X))


def test_the_residual_wrapper_combines_input_and_output():
    np.testing.assert_array_equal(step(tf.nn.RNNCellResidualWrapper(Cell()))[0], 4 * X)
    np.testing.assert_array_equal(
        step(tf.nn.RNNCellResidualWrapper(Cell(), tf.subtract))[0], -2 * X
    )


def test_the_device_wrapper_places_the_cell():
    output, _ = step(tf.nn.RNNCellDeviceWrapper(Cell(), "/CPU:0"))
    np.testing.assert_array_equal(output, 3 * X)
    with pytest.raises(tf.errors.InvalidArgumentError, match="no device"):
        step(tf.nn.RNNCellDeviceWrapper(Cell(), "/job:elsewhere"))


def test_dropout_scales_what_it_keeps_and_spares_the_memory():
    output, state = step(tf.nn.RNNCellDropoutWrapper(Cell(), 0.5, 0.5, 0.25, seed=1))
    assert set(np.unique(output)) == {0, 12}
    assert set(np.unique(state.h)) == {0, 4}
    np.testing.assert_array_equal(state.c, X)


def test_variational_dropout_keeps_its_masks():
    wrapper = tf.nn.RNNCellDropoutWrapper(
        Cell(), 0.5, variational_recurrent=True, input_size=200, dtype=tf.float32, seed=1
    )
    first, second = step(wrapper)[0], step(wrapper)[0]
    assert set(np.unique(first)) == {0, 6}
    np.testing.assert_array_equal(first, second[::-1])


def test_a_probability_above_one_is_refused():
    with pytest.raises(ValueError, match="output_keep_prob"):
        tf.nn.RNNCellDropoutWrapper(Cell(), output_keep_prob=2.0)


def test_a_wrapper_shows_the_weights_of_its_cell():
    cell = Cell()
    cell.kernel = tf.Variable(tf.zeros([2, 3]))
    wrapper = tf.nn.RNNCellResidualWrapper(cell)
    wrapper.set_weights([np.ones((2, 3))])
    assert wrapper.count_params() == 6 and wrapper.trainable_weights[0] is cell.kernel
    np.testing.assert_array_equal(wrapper.get_weights(), np.ones((1, 2, 3)))
