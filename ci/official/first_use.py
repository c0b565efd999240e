"""Uses each dependency of an installed wheel, in an environment that has no other packages."""

from __future__ import annotations

import importlib.metadata
import tempfile

import numpy as np

import tensorflow as tf


def main() -> None:
    """Trains, exports and loads a model, and prints the versions that it ran with."""
    tf.keras.utils.set_random_seed(0)
    x = np.linspace(-1, 1, 32, dtype=np.float32)[:, None]
    model = tf.keras.Sequential([tf.keras.Input([1]), tf.keras.layers.Dense(1)])
    model.compile(tf.keras.optimizers.SGD(0.5), "mse")
    model.fit(x, 3 * x, epochs=30, verbose=0)
    with tempfile.TemporaryDirectory() as folder:
        model.export(folder, verbose=False)
        np.testing.assert_allclose(tf.saved_model.load(folder).serve(x), 3 * x, atol=1e-3)
    np.testing.assert_equal(tf.cast(1.5, tf.bfloat16).numpy().item(), 1.5)
    tf.test.TestCase().assertAllEqual(tf.range(3), [0, 1, 2])
    names = ("rillflow", "numpy", "protobuf", "keras")
    print(", ".join(f"{name} {importlib.metadata.version(name)}" for name in names))


if __name__ == "__main__":
    main()
