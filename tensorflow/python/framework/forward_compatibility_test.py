import tensorflow as tf


def test_the_horizon_moves(monkeypatch):
    with tf.compat.forward_compatibility_horizon(2040, 5, 2):
        assert tf.compat.forward_compatible(2040, 5, 1)
        assert not tf.compat.forward_compatible(2040, 5, 2)
    assert not tf.compat.forward_compatible(2040, 5, 1)
    monkeypatch.setenv("TF_FORWARD_COMPATIBILITY_DELTA_DAYS", "10000")
    assert tf.compat.forward_compatible(2040, 5, 1)
