"""A row for a short Keras program, from its first import to its predictions."""

from __future__ import annotations

from ..contenders import UPSTREAM
from ..row import Script
from ..targets import Lead

# The images have the number and the size of scikit-learn's digits, which would be slow to import.
_PROGRAM = """
import numpy as np
from tensorflow import keras

random = np.random.default_rng(0)
labels = random.integers(10, size=1797)
images = random.random((10, 8, 8, 1), "f")[labels] + random.random((1797, 8, 8, 1), "f")
model = keras.Sequential([
    keras.Input((8, 8, 1)),
    keras.layers.Conv2D(16, 3, padding="same", activation="relu"),
    keras.layers.MaxPooling2D(),
    keras.layers.Conv2D(32, 3, activation="relu"),
    keras.layers.Flatten(),
    keras.layers.Dense(10, activation="softmax"),
])
model.set_weights([random.normal(0, 0.1, weights.shape) for weights in model.get_weights()])
model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
model.fit(images, labels, epochs=3, shuffle=False, verbose=0)
result = model.predict(images, verbose=0).max(axis=1).mean()
"""

ROWS = (
    Script(
        name="keras_script",
        title="a whole Keras script: import, build, fit a small CNN for 3 epochs, predict",
        code={"tensorflow": _PROGRAM},
        peers=[UPSTREAM],
        targets=[Lead(4, over=(UPSTREAM,), label="TensorFlow")],
        tolerance=1e-2,
    ),
)
