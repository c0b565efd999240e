"""Each setting reads back as it was set."""

import os
import subprocess
import sys

import pytest

import tensorflow as tf
from tensorflow import config
from tensorflow.config import threading


def test_settings_read_back():
    for change, read, value in [
        (config.experimental.set_device_policy, config.experimental.get_device_policy, "warn"),
        (config.run_functions_eagerly, config.functions_run_eagerly, True),
        (config.run_functions_eagerly, config.experimental_functions_run_eagerly, True),
        (config.set_soft_device_placement, config.get_soft_device_placement, False),
        (config.optimizer.set_jit, config.optimizer.get_jit, "autoclustering"),
        (threading.set_inter_op_parallelism_threads, threading.get_inter_op_parallelism_threads, 3),
        (threading.set_intra_op_parallelism_threads, threading.get_intra_op_parallelism_threads, 3),
        (tf.debugging.set_log_device_placement, tf.debugging.get_log_device_placement, True),
    ]:
        before = read()
        change(value)
        assert read() == value != before
        change(before)
        assert read() == before


def test_optimizer_options_read_back():
    for value in (True, False):
        tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": value})
        assert tf.config.optimizer.get_experimental_options()["disable_meta_optimizer"] is value


def test_devices_read_back():
    (cpu,) = tf.config.list_physical_devices()
    tf.config.set_visible_devices([], "GPU")
    assert (tf.config.get_visible_devices(), tf.config.get_visible_devices("GPU")) == ([cpu], [])
    assert tf.config.get_logical_device_configuration(cpu) is None
    two = [tf.config.LogicalDeviceConfiguration()] * 2
    tf.config.set_logical_device_configuration(cpu, two)
    assert tf.config.get_logical_device_configuration(cpu) == two


def test_the_build_knows_its_backends():
    found = tf.test.is_built_with_cuda(), tf.test.is_built_with_rocm(), tf.test.is_built_with_xla()
    assert found == (os.path.exists(f"{tf.__path__[0]}/librillflow_cuda.so"), False, False)


def test_only_a_scope_is_a_cross_replica_context():
    assert not tf.distribute.in_cross_replica_context()
    with tf.distribute.OneDeviceStrategy("/cpu:0").scope():
        assert tf.distribute.in_cross_replica_context()


def test_autograph_traces_at_once(capsys):
    tf.autograph.trace("a", 1)
    assert capsys.readouterr().out == "a 1\n"


def test_a_predicate_disables_a_test():
    class Example(tf.test.TestCase):
        @tf.test.disable_with_predicate(lambda: True, "not today")
        def runTest(self):
            self.fail()

    assert [reason for _, reason in Example().run().skipped] == ["not today"]


@pytest.mark.parametrize(("number", "status"), [(1, 0), (2, 1)])
def test_main_runs_a_files_tests(number, status):
    program = (
        "import tensorflow as tf\n"
        "class Example(tf.test.TestCase):\n"
        f"    def test(self): self.assertAllEqual([1], [{number}])\n"
        f"tf.test.{tf.test.main.__name__}()"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == status and "Ran " in done.stderr
