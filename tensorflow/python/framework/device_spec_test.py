import pickle

import pytest

import tensorflow as tf


@pytest.mark.parametrize(
    ("name", "canonical"),
    [
        ("", ""),
        ("/gpu:0", "/device:GPU:0"),
        ("CPU", "/device:CPU:*"),
        ("/device:XPU:*", "/device:XPU:*"),
        ("/task:1/job:a/cpu:2/replica:0", "/job:a/replica:0/task:1/device:CPU:2"),
    ],
)
def test_names(name, canonical):
    spec = tf.DeviceSpec.from_string(name)
    assert spec.to_string() == canonical
    assert {spec} == {pickle.loads(pickle.dumps(spec)), tf.DeviceSpec.from_string(canonical)}


@pytest.mark.parametrize("name", ["/foo:0", "/cpu:0/gpu:0", "/device:CPU", "/task:x", "/cpu:a"])
def test_bad_names(name):
    with pytest.raises(ValueError):
        tf.DeviceSpec.from_string(name)


def test_merging_and_replacing():
    spec = tf.DeviceSpec(job="a", device_type="cpu", device_index=1)
    merged = spec.make_merged_spec(tf.DeviceSpec(task=0, device_type="GPU"))
    assert merged.to_string() == "/job:a/task:0/device:GPU:1"
    assert spec.replace(job=None).to_string() == "/device:CPU:1"
    assert (spec.job, spec.replica, spec.device_type, spec.device_index) == ("a", None, "CPU", 1)
