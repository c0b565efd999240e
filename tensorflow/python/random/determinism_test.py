import pytest

import tensorflow as tf


def test_determinism_demands_seeds():
    tf.config.experimental.enable_op_determinism()
    with pytest.raises(RuntimeError, match="seed"):
        tf.random.normal([1])
    with pytest.raises(RuntimeError, match="seed"):
        tf.random.get_global_generator()
    assert float(tf.random.normal([], seed=1)) == pytest.approx(-0.8113182)
