"""Async execution, and the placement policies."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.ops import collective_ops

settings = tf.config.experimental
MISMATCH = r"Matrix size-incompatible: In\[0\]: \[2,2\], In\[1\]: \[3,2\]"


@pytest.fixture(autouse=True)
def two_cpus():
    cpu = tf.config.list_physical_devices("CPU")[0]
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
    yield
    tf.experimental.async_clear_error()
    settings.set_synchronous_execution(None)
    settings.set_device_policy(None)


def mismatched_product():
    return tf.raw_ops.MatMul(a=np.ones((2, 2)), b=np.ones((3, 2)))


def test_the_mode_belongs_to_the_thread():
    settings.set_synchronous_execution(False)
    seen = []
    thread = threading.Thread(target=lambda: seen.append(settings.get_synchronous_execution()))
    thread.start()
    thread.join()
    assert (settings.get_synchronous_execution(), seen) == (False, [True])


def test_an_op_returns_before_it_has_run():
    with tf.experimental.async_scope():
        waiting = collective_ops.all_reduce_v2(1.0, 2, 1, 1, timeout=60) * 10
        assert waiting.dtype == tf.float32

        def take_part():
            with tf.device("CPU:1"):
                collective_ops.all_reduce_v2(2.0, 2, 1, 1)

        threading.Thread(target=take_part).start()
    assert waiting.numpy() == 30
    assert settings.get_synchronous_execution()


def test_an_error_poisons_outputs_and_stays_until_it_is_cleared():
    one = tf.constant(1.0)
    settings.set_synchronous_execution(False)
    product = mismatched_product()
    for action in (product.numpy, lambda: product.shape, lambda: one + one):
        with pytest.raises(tf.errors.InvalidArgumentError, match=MISMATCH):
            action()
    tf.experimental.async_clear_error()
    assert (one + one).numpy() == 2
    with pytest.raises(tf.errors.InvalidArgumentError, match=MISMATCH):
        product.numpy()


def test_a_wrong_dtype_fails_at_once_and_poisons_nothing():
    with tf.experimental.async_scope():
        with pytest.raises(tf.errors.InvalidArgumentError, match="dtype"):
            tf.constant(1.0) + tf.constant(1)
        assert (tf.constant(1) + 1).numpy() == 2


def test_a_scope_raises_the_error_and_skips_the_ops_behind_it():
    total = tf.Variable(0)
    numbers = iter(tf.data.Dataset.range(1, 5, output_type=tf.int32))
    step = tf.function(lambda: total.assign_add(next(numbers)))
    with pytest.raises(tf.errors.OutOfRangeError), tf.experimental.async_scope():
        for _ in range(10):
            step()
    assert total.numpy() == 10


def train():
    tf.random.set_seed(3)
    weights = tf.Variable(tf.random.normal([3, 1]))
    squared = tf.function(tf.square)
    for rows in tf.data.Dataset.from_tensor_slices(tf.random.uniform([12, 3])).batch(4):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(squared(tf.nn.gelu(rows @ weights) - 1))
        weights.assign_sub(0.1 * tape.gradient(loss, weights))
    return weights.numpy()


def test_training_gives_the_same_bits():
    with tf.experimental.async_scope():
        queued = train()
    np.testing.assert_array_equal(queued, train())


def test_a_trace_reads_a_pending_shape_as_a_constant():
    with tf.experimental.async_scope():
        shape = tf.constant([1, 2]) + 1
        traced = tf.function(lambda: tf.zeros(shape)).get_concrete_function()
    assert traced.output_shapes == [2, 3]


def test_io_has_happened_when_its_call_returns(tmp_path):
    path = tmp_path / "text"
    write = tf.function(lambda text: tf.io.write_file(str(path), text))
    with tf.experimental.async_scope():
        write(tf.strings.upper("a"))
        assert path.read_text() == "A"
        assert tf.py_function(threading.get_native_id, [], tf.int64) == threading.get_native_id()


PROGRAM = """
import os
import tensorflow as tf
tf.config.experimental.set_synchronous_execution(False)
numbers = iter(tf.data.Dataset.from_generator(lambda: range(10**6), tf.int32))
step = tf.function(lambda x: x + next(numbers))
x = tf.constant(0)
for _ in range(100):
    x = step(x)
if os.fork() == 0:
    os._exit(int((x + 1).numpy() != 4951))
print(os.wait()[1], x.numpy())
for _ in range(2000):
    step(tf.constant(0))
"""


def test_a_process_can_fork_and_exit_with_ops_in_the_queue():
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    result = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", PROGRAM],
        capture_output=True,
        text=True,
        env=environment,
        timeout=120,
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, "0 4950\n", "")


@pytest.mark.parametrize("synchronous", [True, False])
def test_the_policy_governs_inputs_on_other_devices(synchronous, capfd):
    real, whole = tf.constant(1.0), tf.constant(1)
    settings.set_synchronous_execution(synchronous)
    with tf.device("CPU:1"):
        settings.set_device_policy("explicit")
        with pytest.raises(tf.errors.InvalidArgumentError, match="conflicting devices"):
            whole + whole
        assert (tf.identity(real) + 2).numpy() == 3
        settings.set_device_policy("silent_for_int32")
        assert (whole + whole).numpy() == 2
        with pytest.raises(tf.errors.InvalidArgumentError, match="conflicting devices"):
            real + real
        settings.set_device_policy("warn")
        assert (-real).device.endswith("CPU:1")
    assert "Neg: input #0 was expected to be on" in capfd.readouterr().err
