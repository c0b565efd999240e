"""Trains a convolutional network on scikit-learn's handwritten digits, with Keras's `fit`."""

from __future__ import annotations

from typing import Any

from sklearn.datasets import load_digits

import tensorflow as tf
from tensorflow.keras import layers


def datasets() -> tuple[Any, Any]:
    """Returns batches of images and labels, for training and for testing."""
    digits = load_digits()
    images = digits.images[..., None].astype("float32")
    examples = tf.data.Dataset.from_tensor_slices((images, digits.target))
    return examples.skip(300).shuffle(2000).batch(32), examples.take(300).batch(100)


def build_model() -> Any:
    """Returns a network from 8x8 images with values up to 16 to the probability of each digit."""
    return tf.keras.Sequential(
        [
            tf.keras.Input((8, 8, 1), name="images"),
            layers.Rescaling(1 / 16),
            layers.Conv2D(32, 3, padding="same", activation="relu"),
            layers.MaxPooling2D(),
            layers.Conv2D(64, 3, activation="relu"),
            layers.Flatten(),
            layers.Dropout(0.2),
            layers.Dense(10, activation="softmax"),
        ]
    )


def train(epochs: int = 10) -> tuple[Any, float]:
    """Returns a trained model, and its accuracy on images that it has not seen."""
    tf.keras.utils.set_random_seed(0)
    training, testing = datasets()
    model = build_model()
    model.compile(
        tf.optimizers.Adam(0.005), "sparse_categorical_crossentropy", metrics=["accuracy"]
    )
    model.fit(training, epochs=epochs, shuffle=False, verbose=2)
    return model, model.evaluate(testing, verbose=0, return_dict=True)["accuracy"]


if __name__ == "__main__":
    print(f"Test accuracy: {train()[1]:.1%}")
