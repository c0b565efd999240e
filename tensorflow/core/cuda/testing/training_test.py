"""The four trainings, by hand and through Keras, on the GPU against the CPU."""

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.benchmarks.row import Mode
from tensorflow.benchmarks.rows import adam
from tensorflow.benchmarks.rows.networks.convolutional import Convolutional
from tensorflow.benchmarks.rows.networks.perceptron import Perceptron
from tensorflow.benchmarks.rows.networks.recurrent import Recurrent
from tensorflow.benchmarks.rows.networks.transformer import Transformer
from tensorflow.core.cuda.testing import stand_in
from tensorflow.core.cuda.testing.comparison import assert_close
from tensorflow.python.testing.op_table import floats

NETWORKS = {
    "mlp": Perceptron(widths=(20, 33, 16), batch=40),
    "cnn": Convolutional(side=8, channels=(3, 4, 8), batch=6),
    "lstm": Recurrent(features=5, units=12, length=40, batch=6),
    "transformer": Transformer(depth=1, width=8, heads=2, hidden=16, length=6, batch=3),
}
MODE = Mode(tf.function, compiled=False)


@pytest.mark.parametrize("name", NETWORKS)
def test_by_hand(name):
    network = NETWORKS[name]
    with tf.device("CPU:0"):
        step, *batch = adam.tensorflow(network, tf, MODE, *network.inputs())
        want = [step(*batch) for _ in range(6)]
    step, *batch = adam.tensorflow(network, tf, MODE, *network.inputs())
    got = [step(*batch) for _ in range(5)]
    counts = stand_in.counted(lambda: got.append(step(*batch)), "replays", "launches", "waits")
    assert_close(got, want, 1e-3)
    assert counts in (None, [1, 0, 0])


@pytest.mark.parametrize("name", NETWORKS)
def test_keras_fit(name):
    pytest.importorskip("keras")
    network = NETWORKS[name]
    with tf.device("CPU:0"):
        (epoch,) = adam.epoch_of_fit(network, tf, MODE, *network.inputs(4))
        want = [epoch(), epoch()]
    (epoch,) = adam.epoch_of_fit(network, tf, MODE, *network.inputs(4))
    got = [epoch()]
    counts = stand_in.counted(lambda: got.append(epoch()), "replays")
    assert_close(got, want, 1e-3)
    assert counts in (None, [4])


@pytest.mark.parametrize("kind", ["LSTM", "GRU"])
def test_keras_recurrent_layers_take_the_gpus_op(kind):
    keras = pytest.importorskip("keras")
    x, mask = floats(3, 5, 4), np.arange(5) < np.array([[5], [2], [1]])
    results, weights = [], None
    for use_cudnn in (True, False):
        cell = getattr(keras.layers, kind)(6, return_sequences=True, use_cudnn=use_cudnn)
        layer = keras.layers.Bidirectional(cell)
        layer.build(x.shape)
        weights = weights or [floats(*weight.shape) / 4 for weight in layer.weights]
        layer.set_weights(weights)

        @tf.function
        def run(layer=layer):
            with tf.GradientTape() as tape:
                y = layer(x, mask=mask) ** 2
            return y, tape.gradient(y, layer.trainable_weights)

        results.append(run())
        ops = {op.type for op in run.get_concrete_function().graph.get_operations()}
        assert ("CudnnRNNV3" in ops) == use_cudnn
    assert_close(*results)


def test_keras_dropout_embeddings_and_normalization_replay():
    keras = pytest.importorskip("keras")
    words, labels = np.arange(120).reshape(24, 5) % 11, np.arange(24) % 2

    def losses():
        keras.utils.set_random_seed(3)
        layers = keras.layers
        stack = [layers.Embedding(11, 4), layers.Dropout(0.3), layers.Flatten()]
        model = keras.Sequential([*stack, layers.BatchNormalization(), layers.Dense(1, "sigmoid")])
        model.compile("sgd", "binary_crossentropy")
        return model.fit(words, labels, 6, epochs=2, shuffle=False, verbose=0).history["loss"]

    with tf.device("CPU:0"):
        want = losses()
    got = []
    counts = stand_in.counted(lambda: got.extend(losses()), "replays")
    assert_close(got, want, 1e-3)
    assert counts in (None, [7])
