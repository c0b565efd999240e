import numpy as np
import pytest

import tensorflow as tf

X = tf.ones([1, 2])


class Cell(tf.Module):
    def __call__(self, inputs, state):
        return 2 * inputs, state


@pytest.fixture
def layer():
    return tf.nn.RNNCellResidualWrapper(Cell())


def test_added_weights(layer, tmp_path):
    kernel = layer.add_weight("kernel", [40, 60])
    count = layer.add_variable("count", dtype=tf.int32, trainable=False)
    assert 0.9 < np.abs(kernel).max() / np.sqrt(6 / 100) <= 1
    assert [v.name for v in layer.trainable_weights] == ["kernel:0"]
    assert [v.name for v in layer.non_trainable_weights] == ["count:0"]
    path = tf.train.Checkpoint(layer).write(str(tmp_path / "layer"))
    layer.add_update(lambda: count.assign(7))
    assert int(count) == 7 and layer.get_updates_for(None) == []
    tf.train.Checkpoint(layer).read(path).assert_consumed()
    layer.finalize_state()
    assert int(count) == 0
    with pytest.raises(ValueError, match="initializer"):
        layer.add_weight(dtype=tf.string)
    with pytest.raises(TypeError, match="colour"):
        layer.add_weight(colour=1)


def test_losses_follow_the_weights(layer):
    weight = layer.add_weight("w", [2], initializer="ones", regularizer="l2")
    layer.add_loss(lambda: 4.0)
    weight.assign_add([1.0, 1.0])
    np.testing.assert_allclose(layer.get_losses_for(None), [0.08, 4], rtol=1e-6)
    with pytest.raises(ValueError, match="function"):
        layer.add_loss(X)


def test_a_call_adds_losses_and_metrics():
    class Watched(tf.nn.RNNCellResidualWrapper):
        def call(self, inputs, state):
            self.add_loss(tf.reduce_sum(inputs))
            self.add_metric(inputs, name="level")
            return super().call(inputs, state)

    layer = Watched(Cell())
    np.testing.assert_array_equal(layer.apply(X, X)[0], 3 * X)
    layer(3 * X, X)
    assert [float(loss) for loss in layer.losses] == [6]
    assert [(metric.name, float(metric.result())) for metric in layer.metrics] == [("level", 2)]
    with pytest.raises(ValueError, match="inside `call`"):
        layer.add_metric(X, name="level")


def test_masks(layer):
    assert layer.compute_mask(X) is None
    with pytest.raises(TypeError, match="masking"):
        layer.compute_mask(X, X)
    layer.supports_masking = True
    assert layer.compute_mask(X, X) is X


def test_the_signature_follows_the_shape(layer):
    spec = tf.TensorSpec([None, 2], tf.float64)
    with pytest.raises(NotImplementedError, match="state"):
        layer.compute_output_signature(spec)
    layer.compute_output_shape = lambda shape: shape[:1]
    assert layer.compute_output_signature(spec) == tf.TensorSpec([None], tf.float64)


@pytest.mark.parametrize("side", ["input", "output"])
@pytest.mark.parametrize("what", ["", "_mask", "_shape"])
def test_there_are_no_nodes(layer, side, what):
    with pytest.raises(RuntimeError, match="no node 0"):
        getattr(layer, f"get_{side}{what}_at")(0)
