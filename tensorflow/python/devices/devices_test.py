import os
import subprocess
import sys

import pytest

import tensorflow as tf

LOCAL = "/job:localhost/replica:0/task:0/device:"


def test_logical_cpus_hold_tensors_and_variables():
    (cpu,) = tf.config.list_physical_devices("CPU")
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
    assert [d.name for d in tf.config.list_logical_devices()] == ["/device:CPU:0", "/device:CPU:1"]
    with tf.device("/cpu:1"):
        variable = tf.Variable(1.0)
        assert (tf.constant(1) + 1).device == LOCAL + "CPU:1"
        with tf.device(None):
            assert tf.constant(1).device == LOCAL + "CPU:0"
    assert variable.device == variable.value().device == LOCAL + "CPU:1"
    assert (variable + 1).device == LOCAL + "CPU:0"


def test_a_missing_device_is_the_cpu_only_under_soft_placement():
    assert tf.config.list_physical_devices("GPU") == []
    with tf.device("/GPU:0"):
        assert (tf.constant(1) + 1).device == LOCAL + "CPU:0"
    tf.config.set_soft_device_placement(False)
    try:
        with (
            pytest.raises(tf.errors.InvalidArgumentError, match="no device /GPU:0"),
            tf.device("/GPU:0"),
        ):
            pass
    finally:
        tf.config.set_soft_device_placement(True)
    with pytest.raises(tf.errors.InvalidArgumentError, match="no device"), tf.device("/job:worker"):
        pass
    with pytest.raises(ValueError, match="foo"), tf.device("foo"):
        pass


def test_memory_figures_follow_large_tensors():
    before = tf.config.experimental.get_memory_info("CPU:0")["current"]
    tensor = tf.zeros([1 << 20])
    assert tf.config.experimental.get_memory_info("CPU:0")["current"] >= before + 4 * len(tensor)
    del tensor
    tf.config.experimental.reset_memory_stats("CPU:0")
    assert tf.config.experimental.get_memory_info("CPU:0") == {"current": before, "peak": before}


QUIET_START = """
import os, sys
import numpy
threads = lambda: len(os.listdir("/proc/self/task"))
before = threads()
import tensorflow as tf
assert float(tf.matmul([[2.0]], [[3.0]])[0, 0]) == 6 and threads() == before
assert not {"google.protobuf", "absl", "ml_dtypes", "tensorflow.nn"} & set(sys.modules)
tf.config.threading.set_intra_op_parallelism_threads(3)
big = tf.ones([300, 300])
assert float((big @ big)[0, 0]) == 300 and threads() == before + 2
if os.fork() == 0:
    os._exit(0 if float((big @ big)[0, 0]) == 300 else 1)
assert os.wait()[1] == 0
"""


def test_import_is_silent_and_lazy_and_threads_start_on_need_and_survive_fork():
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-W", "ignore:This process", "-c", QUIET_START]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_memory_usage_counts_a_large_tensor():
    before = tf.config.experimental.get_memory_usage("CPU:0")
    tensor = tf.range(100_000)
    assert tf.config.experimental.get_memory_usage("CPU:0") >= before + 4 * len(tensor)


def test_the_device_policy_is_checked_and_kept():
    settings = tf.config.experimental
    settings.set_device_policy("warn")
    assert settings.get_device_policy() == "warn"
    settings.set_device_policy(None)
    assert settings.get_device_policy() == "silent"
    with pytest.raises(ValueError, match="policy"):
        settings.set_device_policy("loud")
