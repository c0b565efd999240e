"""Placement, memory, several GPUs and DLPack."""

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.core.cuda.testing import stand_in
from tensorflow.core.cuda.testing.comparison import assert_close, only_on_gpu, run_python
from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw
from tensorflow.python.testing.op_table import floats

settings = tf.config.experimental


def where(tensor):
    return tensor.device[-5:]


def test_probes_find_the_gpu():
    assert tf.test.is_built_with_cuda() and tf.test.is_gpu_available()
    assert tf.test.gpu_device_name() == "/device:GPU:0"
    details = settings.get_device_details(tf.config.list_physical_devices("GPU")[0])
    assert details["compute_capability"] >= (7, 5) and details["device_name"]
    with pytest.raises(RuntimeError, match="after being initialized"):
        tf.config.set_visible_devices([], "GPU")


def test_ops_go_to_the_gpu_unless_it_has_no_kernel(capfd):
    x = tf.constant(floats(3, 3))
    tf.debugging.set_log_device_placement(True)
    results = [x + x, tf.linalg.inv(x), tf.math.lgamma(x)]
    tf.debugging.set_log_device_placement(False)
    assert [where(result) for result in results] == ["GPU:0", "CPU:0", "CPU:0"]
    assert "AddV2 in device /job:localhost/replica:0/task:0/device:GPU:0" in capfd.readouterr().err
    for op in (tf.linalg.inv, tf.math.lgamma):
        with only_on_gpu(), pytest.raises(tf.errors.NotFoundError, match="no kernel"):
            op(x)


def test_the_explicit_policy_forbids_silent_copies():
    with tf.device("CPU:0"):
        x = tf.ones([3])
    settings.set_device_policy("explicit")
    try:
        with pytest.raises(tf.errors.InvalidArgumentError, match="conflicting devices"):
            tf.exp(x)
        assert where(tf.exp(tf.identity(x))) == "GPU:0"
    finally:
        settings.set_device_policy(None)


def test_arithmetic_on_shapes_stays_on_the_host():
    x = tf.ones([6, 4])
    work = lambda: tf.reshape(x, tf.shape(x)[::-1] * [2, 1] // [1, 2])
    assert stand_in.counted(work, "launches", "uploads", "waits") in (None, [0, 0, 0])
    assert work().shape == [8, 3]


def test_variables_stay_where_they_were_made(tmp_path):
    with tf.device("CPU:0"):
        on_cpu = tf.Variable([1.0, 2.0])
    on_gpu = tf.Variable([3.0, 4.0])
    checkpoint = tf.train.Checkpoint(a=on_cpu, b=on_gpu)
    path = checkpoint.write(tmp_path / "saved")
    before = settings.get_memory_usage("GPU:0")
    swap = tf.function(lambda: (on_cpu.assign(on_gpu * 2), on_gpu.assign_add(on_cpu), None)[-1])
    swap()
    with tf.device("CPU:0"):
        swap()
    assert_close([on_cpu, on_gpu], [tf.constant([18.0, 24.0]), tf.constant([27.0, 36.0])])
    checkpoint.read(path)
    assert on_gpu.numpy().tolist() == [3, 4]
    assert settings.get_memory_usage("GPU:0") == before
    assert [where(v.value()) for v in (on_cpu, on_gpu)] == ["CPU:0", "GPU:0"]


def test_memory_is_counted_and_given_back():
    before = settings.get_memory_usage("GPU:0")
    settings.reset_memory_stats("GPU:0")
    data = np.arange(10 << 20, dtype=np.float32)
    # It is more than the buffers through which it is copied hold.
    np.testing.assert_array_equal(tf.constant(data), data)
    assert settings.get_memory_info("GPU:0") == {"current": before, "peak": before + data.nbytes}
    cached = lambda: _core.gpu_memory_stats(_core.find_device("GPU:0"))[2]
    kept = cached()
    settings.release_memory("GPU:0")
    assert cached() < kept


def test_work_goes_on_after_memory_has_run_out():
    huge = lambda x: tf.reduce_sum(x[:, None] * x, 0)
    x = tf.ones([1 << 19])
    for function in (huge, tf.function(huge)):
        with pytest.raises(tf.errors.ResourceExhaustedError, match="OOM when allocating"):
            function(x)
        assert function(x[:3]).numpy().tolist() == [3, 3, 3]


def test_a_gpu_can_be_limited_or_hidden():
    start = "import tensorflow as tf; gpus = tf.config.list_physical_devices('GPU')\n"
    hide = "tf.config.set_visible_devices([], 'GPU'); print(tf.ones([3]).device)"
    assert run_python("-c", start + hide).stdout.endswith("CPU:0\n")
    limit = """
tf.config.set_logical_device_configuration(gpus[0], [tf.config.LogicalDeviceConfiguration(3)])
import numpy as np
kept = tf.constant(np.ones(2 << 20, np.int8))
try:
    tf.constant(np.ones(2 << 20, np.int8))
except tf.errors.ResourceExhaustedError:
    print("full")
"""
    assert run_python("-c", start + limit).stdout == "full\n"


@pytest.mark.parametrize("wrap", [lambda function: function, tf.function])
def test_two_gpus_reduce_together(wrap):
    x, variables = floats(5, 3), []
    for index in range(2):
        with tf.device(f"GPU:{index}"):
            variables.append(tf.Variable(x + index))

    @wrap
    def step():
        parts = []
        for variable in variables:
            with tf.device(variable.device):
                parts.append(variable * variables[0])
        return raw._AllReduce(parts)

    assert stand_in.counted(step, "all_reductions") in (None, [1])
    sums = step()
    assert [where(total) for total in sums] == ["GPU:0", "GPU:1"]
    assert_close(sums, [x * (2 * x + 1)] * 2)


def test_dlpack_shares_gpu_memory():
    x = tf.constant(floats(4, 5)) * 2
    before = settings.get_memory_usage("GPU:0")
    shared = tf.experimental.dlpack.from_dlpack(x)
    assert x.__dlpack_device__()[0] == 2 and where(shared) == "GPU:0"
    assert settings.get_memory_usage("GPU:0") == before
    assert_close(shared + 1, x.numpy() + 1)
    np.testing.assert_array_equal(np.from_dlpack(x, device="cpu"), x)


@pytest.mark.skipif(stand_in.IS_IN_USE, reason="PyTorch needs a real GPU")
def test_dlpack_with_pytorch():
    torch = pytest.importorskip("torch")
    theirs = torch.arange(12.0, device="cuda").reshape(3, 4).T
    back = torch.from_dlpack(tf.experimental.dlpack.from_dlpack(theirs) * 2)
    assert back.is_cuda and torch.equal(back, theirs * 2)
