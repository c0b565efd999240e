"""The real Keras, on small models."""

import gc
import weakref

import keras
import numpy as np
import pandas as pd
import pytest

import tensorflow as tf
from tensorflow.keras import layers

_RANDOM = np.random.default_rng(0)
_X = _RANDOM.normal(size=(24, 3)).astype("float32")
_Y = _X @ np.float32([[1], [-2], [0.5]])
_BATCHES = [(_X[start : start + 8], _Y[start : start + 8]) for start in range(0, 24, 8)]


def _linear_model(**options):
    model = keras.Sequential(
        [keras.Input((3,)), layers.Dense(1, use_bias=False, kernel_initializer="zeros")]
    )
    model.compile(tf.optimizers.SGD(0.1), tf.losses.MeanSquaredError(), **options)
    return model


def _descend(epochs):
    weights = np.zeros((3, 1))
    for x, y in _BATCHES * epochs:
        weights -= 0.1 * 2 * x.T @ (x @ weights - y) / len(x)
    return weights


def test_names_are_kerass_own():
    from tensorflow.keras.layers import Dense
    from tensorflow.keras.preprocessing.text import Tokenizer

    assert Dense is layers.Dense is tf.keras.layers.Dense is keras.layers.Dense
    assert (tf.metrics.AUC, tf.initializers.Ones) == (keras.metrics.AUC, keras.initializers.Ones)
    assert Tokenizer.__module__.startswith("keras.")
    with pytest.raises(ModuleNotFoundError):
        import tensorflow.keras.nothing  # noqa: F401


@pytest.mark.parametrize(
    "data",
    [
        lambda: {"x": _X, "y": _Y, "batch_size": 8},
        lambda: {"x": pd.DataFrame(_X), "y": pd.Series(_Y[:, 0]), "batch_size": 8},
        lambda: {"x": tf.data.Dataset.from_tensor_slices((_X, _Y)).batch(8).prefetch(1)},
        lambda: {"x": (batch for batch in _BATCHES * 2), "steps_per_epoch": 3},
    ],
    ids=["arrays", "data frame", "dataset", "generator"],
)
def test_fit_is_gradient_descent(data):
    model = _linear_model()
    model.fit(**data(), epochs=2, shuffle=False, verbose=0)
    np.testing.assert_allclose(model.get_weights()[0], _descend(2), rtol=1e-5)


@pytest.mark.parametrize(
    "options", [{"steps_per_execution": 2}, {"jit_compile": True}, {"run_eagerly": True}], ids=str
)
def test_ways_to_run(options):
    model = _linear_model(**options)
    model.fit(_X, _Y, batch_size=8, shuffle=False, verbose=0)
    predictions = _X @ _descend(1)
    np.testing.assert_allclose(model.predict(_X, batch_size=5, verbose=0), predictions, atol=1e-5)
    loss = model.evaluate(_X, _Y, batch_size=8, verbose=0)
    np.testing.assert_allclose(loss, np.mean((predictions - _Y) ** 2), rtol=1e-5)


def test_fit_under_a_strategy():
    with tf.distribute.MirroredStrategy().scope():
        model = _linear_model()
    model.fit(_X, _Y, batch_size=8, shuffle=False, verbose=0)
    np.testing.assert_allclose(model.predict(_X, verbose=0), _X @ _descend(1), atol=1e-5)


@pytest.mark.parametrize("policy", ["mixed_float16", "mixed_bfloat16"])
def test_mixed_precision(policy):
    model = keras.Sequential([keras.Input((3,)), layers.Dense(1, dtype=policy)])
    model.compile(keras.optimizers.LossScaleOptimizer(tf.optimizers.SGD(0.2), 128.0), "mse")
    assert model.fit(_X, _Y, batch_size=8, epochs=10, verbose=0).history["loss"][-1] < 1e-2


@pytest.mark.parametrize("name", ["model.keras", "model.h5"])
def test_saving(name, tmp_path):
    tokens = _RANDOM.integers(0, 9, (8, 5))
    model = keras.Sequential(
        [
            keras.Input((5,), dtype="int32"),
            layers.Embedding(9, 4),
            layers.Conv1D(4, 2),
            layers.BatchNormalization(),
            layers.LSTM(3),
        ]
    )
    model.compile("adam", tf.losses.MeanSquaredError())
    model.fit(tokens, _X[:8], verbose=0)
    model.save(tmp_path / name)
    np.testing.assert_array_equal(keras.models.load_model(tmp_path / name)(tokens), model(tokens))


def test_export(tmp_path):
    model = _linear_model()
    model.set_weights([_descend(1)])
    model.export(tmp_path, verbose=False)
    np.testing.assert_allclose(layers.TFSMLayer(str(tmp_path))(_X), _X @ _descend(1), atol=1e-5)


def test_a_dropped_model_frees_its_variables():
    model = _linear_model()
    model.fit(_X, _Y, verbose=0)
    references = [weakref.ref(model), weakref.ref(model.weights[0].value)]
    del model
    gc.collect()
    assert [reference() for reference in references] == [None, None]
