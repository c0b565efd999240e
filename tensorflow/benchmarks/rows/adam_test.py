"""Each network's hand-written step and its Keras model are the same training."""

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.benchmarks.row import Mode
from tensorflow.benchmarks.rows import adam
from tensorflow.benchmarks.rows.networks.convolutional import Convolutional
from tensorflow.benchmarks.rows.networks.perceptron import Perceptron
from tensorflow.benchmarks.rows.networks.recurrent import Recurrent
from tensorflow.benchmarks.rows.networks.transformer import Transformer


@pytest.mark.parametrize(
    "network",
    [
        Perceptron(widths=(7, 5, 6), batch=3),
        Convolutional(side=9, channels=(2, 3, 5), batch=3),
        Recurrent(features=3, units=5, length=4, batch=3),
        Transformer(depth=2, width=6, heads=2, hidden=7, length=5, batch=3),
    ],
    ids=str,
)
def test_fit_matches_the_step_by_hand(network):
    mode = Mode(tf.function, compiled=False)
    (by_hand,) = adam.epoch_by_hand(network, tf, mode, *network.inputs(4))
    (fit,) = adam.epoch_of_fit(network, tf, mode, *network.inputs(4))
    losses = [by_hand() for _ in range(3)]
    np.testing.assert_allclose([fit() for _ in range(3)], losses, rtol=1e-4)
    assert losses[2] < losses[0]


def test_arithmetic_and_bytes():
    network = Perceptron(widths=(7, 5), classes=2, batch=3)
    assert network.flops == 2 * 3 * (2 * 35 + 3 * 10)
    assert network.bytes == 4 * (21 + 6 * (35 + 5 + 10 + 2))
