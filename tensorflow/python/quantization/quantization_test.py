import numpy as np

import tensorflow as tf
from tensorflow.python.testing.op_table import floats
from tensorflow.python.testing.recorded import recorded_test

test_recorded = recorded_test(__file__, "quantization")


def test_each_channel_of_a_large_tensor_keeps_its_own_range():
    limits = np.float32([0.5, 1, 1.5])
    x = floats(7, 3, 2111)
    steps = limits[:, None] / 127
    want = np.clip(np.rint(x / steps), -127, 127) * steps
    got = tf.quantization.quantize_and_dequantize_v2(
        x, -limits, limits, range_given=True, narrow_range=True, axis=1
    )
    # All but the few that lie within rounding of a half.
    assert np.mean(np.abs(got - want) > 1e-6) < 1e-3


def test_each_channel_has_its_own_clamped_gradient():
    inputs = [tf.constant(x) for x in ([[-3.0, -2, 0], [0, 2, 9]], [-1.0, -1], [1.0, 3])]
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        y = tf.quantization.quantize_and_dequantize_v2(*inputs, range_given=True, axis=0)
    gradients = [g.numpy().tolist() for g in tape.gradient(y, inputs)]
    assert gradients == [[[0, 0, 1], [1, 1, 0]], [2, 0], [0, 1]]


def test_the_ends_of_the_widest_dtype_do_not_wrap():
    integers = tf.quantization.quantize([-9.0, 9.0], -1, 1, tf.qint32)[0]
    np.testing.assert_array_equal(tf.bitcast(integers, tf.int32), [-(2**31), 2**31 - 1])
