"""Each kernel against the CPU's."""

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.core.cuda.testing.comparison import assert_close, in_gpu_memory, only_on_gpu
from tensorflow.core.cuda.testing.kernel_cases import CASES
from tensorflow.python.testing.op_table import floats, widened


@pytest.mark.parametrize("name", CASES)
def test_kernel(name):
    function, arrays = CASES[name]
    with only_on_gpu():
        got = function(*map(in_gpu_memory, arrays))
    with tf.device("CPU:0"):
        want = function(*map(tf.constant, arrays))
    if not name.startswith("formulas-float"):
        return assert_close(got, want)
    # These range too widely to be judged by their largest result.
    tolerance = {"float16": 2e-3, "float32": 1e-5, "float64": 1e-12}[arrays[0].dtype.name]
    for i, (a, b) in enumerate(zip(got, want, strict=True)):
        a, b = widened(a.numpy()), widened(b.numpy())
        np.testing.assert_allclose(a, b, tolerance, tolerance / 100, err_msg=f"op {i}")


def test_bad_indices_read_zeros_and_write_nothing():
    indices = [1, -1, 3]
    np.testing.assert_array_equal(tf.gather([1.0, 2.0, 3.0], indices), [2, 0, 0])
    np.testing.assert_array_equal(tf.math.unsorted_segment_sum([5.0, 6, 7], indices, 2), [0, 5])
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(indices, tf.zeros([3, 3]))
    np.testing.assert_allclose(losses, [np.log(3), np.nan, np.nan], 1e-6)


def test_tensor_float_32_rounds_a_little():
    x = floats(256, 256)
    tf.config.experimental.enable_tensor_float_32_execution(True)
    error = np.abs(tf.matmul(x, x) - widened(x) @ widened(x)).max()
    gpu = tf.config.list_physical_devices("GPU")[0]
    has_it = tf.config.experimental.get_device_details(gpu)["compute_capability"] >= (8, 0)
    assert (1e-3 if has_it else 0) < error < 0.2


def test_a_stateful_stream_is_the_cpus():
    samples = []
    for device in ("GPU:0", "CPU:0"):
        tf.random.set_seed(7)
        with tf.device(device):
            samples.append([tf.random.uniform([70], seed=1) for _ in range(2)])
    np.testing.assert_array_equal(*samples)
