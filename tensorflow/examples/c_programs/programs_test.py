import subprocess
from pathlib import Path

import numpy as np
import pytest

import tensorflow as tf

# What train.c prints on TensorFlow 2.22's library.
UPSTREAM_LOSSES = [1.76857, 0.03728, 0.00799, 0.00387, 0.00324]


def run(name, *arguments):
    command = [Path(__file__).with_name(name), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def test_training_gives_tensorflows_losses():
    result = run("train")
    assert (result.returncode, result.stderr) == (0, "")
    losses = [float(line.split()[-1]) for line in result.stdout.splitlines()]
    assert losses == pytest.approx(UPSTREAM_LOSSES, abs=2e-5)


def test_serving_gives_what_keras_predicts(tmp_path):
    tf.keras.utils.set_random_seed(0)
    layers = tf.keras.layers
    stack = [layers.Conv1D(4, 2), layers.BatchNormalization(), layers.LSTM(5), layers.Dropout(0.5)]
    model = tf.keras.Sequential([tf.keras.Input((4, 3)), *stack, layers.Dense(2, "softmax")])
    model.export(tmp_path, verbose=False)
    batch = np.random.default_rng(0).normal(size=(2, 4, 3)).astype("float32")
    result = run("serve", tmp_path, *batch.ravel())
    assert (result.returncode, result.stderr) == (0, "")
    served = np.array(result.stdout.split(), float).reshape(2, 2)
    np.testing.assert_allclose(served, model(batch), atol=1e-5)


def test_serving_reports_a_missing_model(tmp_path):
    result = run("serve", tmp_path, 1)
    assert result.returncode == 1 and "Could not find SavedModel" in result.stderr
