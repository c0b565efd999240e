import pytest

import tensorflow as tf

settings = tf.config.experimental


def test_probes_find_no_gpu():
    assert tf.test.is_built_with_gpu_support() == tf.test.is_built_with_cuda()
    assert not tf.test.is_gpu_available()
    assert not tf.test.is_gpu_available(cuda_only=True, min_cuda_compute_capability=(3, 0))
    assert tf.test.gpu_device_name() == ""


def test_the_cpu_has_no_gpu_settings():
    (cpu,) = tf.config.list_physical_devices("CPU")
    assert settings.get_device_details(cpu) == {}
    with pytest.raises(ValueError, match="not a GPU"):
        settings.set_memory_growth(cpu, True)
    with pytest.raises(ValueError, match="Unrecognized"):
        settings.get_memory_growth("GPU:0")


def test_tensor_float_32_can_be_forbidden():
    assert settings.tensor_float_32_execution_enabled()
    settings.enable_tensor_float_32_execution(False)
    assert not settings.tensor_float_32_execution_enabled()


def test_calls_for_gpus_are_harmless_without_one():
    assert tf.test.experimental.sync_devices() is None
    with pytest.raises(ValueError, match="Only a GPU's memory"):
        settings.release_memory("CPU:0")
