"""Gives the tests two logical GPUs, whose products are exact unless a test says otherwise."""

import os
import tempfile

import pytest

import tensorflow as tf
from tensorflow.core.cuda.testing import stand_in


def pytest_configure():
    if stand_in.IS_IN_USE:
        folder = tempfile.mkdtemp(dir=os.environ.get("TEST_TMPDIR"))
        os.environ.update(stand_in.environment(folder), STAND_IN_GPUS="2")
    gpus = tf.config.list_physical_devices("GPU")
    if not gpus:
        raise pytest.UsageError("There is no GPU: see `python -m tensorflow.doctor`.")
    if len(gpus) == 1:
        # More than any GPU has, so that it is the driver that runs out.
        part = tf.config.LogicalDeviceConfiguration(memory_limit=1 << 22)
        tf.config.set_logical_device_configuration(gpus[0], [part, part])


def pytest_collection_modifyitems(items):
    """With SHARD set to "2/8", a process runs the third of every eight tests."""
    index, count = map(int, os.environ.get("SHARD", "0/1").split("/"))
    items[:] = items[index::count]


@pytest.fixture(autouse=True)
def exact_products():
    tf.config.experimental.enable_tensor_float_32_execution(False)
