"""Modules outside TensorFlow's public API that programs commonly import."""

import pytest

import tensorflow as tf
from tensorflow.python.client import device_lib
from tensorflow.python.saved_model import signature_constants, tag_constants
from tensorflow.python.training import py_checkpoint_reader


def test_the_constants_of_saved_models():
    assert tag_constants.SERVING == "serve"
    assert signature_constants.DEFAULT_SERVING_SIGNATURE_DEF_KEY == "serving_default"


def test_listing_devices():
    first = device_lib.list_local_devices()[0]
    assert (first.name, first.device_type) == ("/device:CPU:0", "CPU")
    with pytest.raises(NotImplementedError, match="session_config"):
        device_lib.list_local_devices(object())


def test_reading_a_checkpoint(tmp_path):
    prefix = tf.train.Checkpoint(v=tf.Variable(3)).write(str(tmp_path / "c"))
    reader = py_checkpoint_reader.NewCheckpointReader(prefix)
    assert reader.get_tensor("v/.ATTRIBUTES/VARIABLE_VALUE") == 3


def test_reading_events(tmp_path):
    writer = tf.summary.create_file_writer(str(tmp_path))
    with writer.as_default():
        tf.summary.scalar("loss", 0.5, step=7)
    writer.close()
    events = tf.compat.v1.train.summary_iterator(next(tmp_path.iterdir()))
    found = [(e.step, v.tag, tf.make_ndarray(v.tensor)) for e in events for v in e.summary.value]
    assert found == [(7, "loss", 0.5)]
