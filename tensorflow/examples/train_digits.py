"""Trains a small convolutional network to read handwritten digits.

With no arguments it uses the 8x8 digits that come with scikit-learn. `--data FILE.npz` trains on
your own images. The file holds either x_train, y_train, x_test and y_test, as Keras's MNIST does,
or just images and labels, of which a fifth is held out.
"""

from __future__ import annotations

import argparse
import math
import os
import sys
import zipfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

import tensorflow as tf

BATCH_SIZE = 32
LEARNING_RATE = 0.003


class Examples(NamedTuple):
    images: np.ndarray  # [count, height, width, channels]
    labels: np.ndarray  # [count]


# The model.


class Layer(tf.Module):
    """Weights of the given shape, and a bias for each output."""

    def __init__(self, *shape: int) -> None:
        super().__init__()
        inputs = math.prod(shape[:-1])
        self.weights = tf.Variable(tf.random.normal(shape, stddev=math.sqrt(2 / inputs)))
        self.bias = tf.Variable(tf.zeros(shape[-1:]))


class Convolution(Layer):
    def __call__(self, x: tf.Tensor) -> tf.Tensor:
        return tf.nn.conv2d(x, self.weights, strides=1, padding="SAME") + self.bias


class Dense(Layer):
    def __call__(self, x: tf.Tensor) -> tf.Tensor:
        return x @ self.weights + self.bias


class Classifier(tf.Module):
    """Convolves and halves an image until it is at most 4x4, then applies two dense layers."""

    def __init__(self, height: int, width: int, channels: int, classes: int) -> None:
        super().__init__()
        self.stem = Convolution(3, 3, channels, 16)
        channels = 16
        self.stages = []
        while max(height, width) > 4:
            self.stages.append(Convolution(3, 3, channels, 32))
            height, width, channels = math.ceil(height / 2), math.ceil(width / 2), 32
        self.hidden = Dense(height * width * channels, 128)
        self.output = Dense(128, classes)

    def __call__(self, images: tf.Tensor, training: bool = False) -> tf.Tensor:
        x = tf.nn.relu(self.stem(images))
        for convolution in self.stages:
            x = tf.nn.max_pool2d(tf.nn.relu(convolution(x)), ksize=2, strides=2, padding="SAME")
        x = tf.nn.relu(self.hidden(tf.reshape(x, [x.shape[0], -1])))
        if training:
            x = tf.nn.dropout(x, rate=0.3)
        return self.output(x)


# Training.


class Adam:
    """Steps along the running mean of each gradient, divided by its root mean square."""

    def __init__(self, variables: list[tf.Variable]) -> None:
        self.variables = variables
        self.means = [tf.Variable(tf.zeros_like(variable)) for variable in variables]
        self.squares = [tf.Variable(tf.zeros_like(variable)) for variable in variables]
        self.steps = 0

    def step(self, gradients: list[tf.Tensor], learning_rate: float) -> None:
        self.steps += 1
        # The running means start at zero, which this factor makes up for.
        rate = learning_rate * math.sqrt(1 - 0.999**self.steps) / (1 - 0.9**self.steps)
        for variable, gradient, mean, square in zip(
            self.variables, gradients, self.means, self.squares
        ):
            mean.assign(0.9 * mean + 0.1 * gradient)
            square.assign(0.999 * square + 0.001 * tf.square(gradient))
            variable.assign_sub(rate * mean / (tf.sqrt(square) + 1e-7))


def train(model: Classifier, examples: Examples, epochs: int, random: np.random.Generator) -> None:
    """Goes through the examples `epochs` times, with a learning rate that falls to zero."""
    optimizer = Adam(list(model.trainable_variables))
    count = len(examples.labels)
    batches = math.ceil(count / BATCH_SIZE)
    with tqdm(total=epochs * batches, desc="Training", unit="step") as progress:
        for epoch in range(1, epochs + 1):
            for batch in np.array_split(random.permutation(count), batches):
                with tf.GradientTape() as tape:
                    logits = model(tf.constant(examples.images[batch]), training=True)
                    loss = tf.reduce_mean(
                        tf.nn.sparse_softmax_cross_entropy_with_logits(
                            labels=examples.labels[batch], logits=logits
                        )
                    )
                gradients = tape.gradient(loss, optimizer.variables)
                optimizer.step(gradients, LEARNING_RATE * (1 - optimizer.steps / progress.total))
                progress.set_postfix_str(f"epoch {epoch}, loss {float(loss):.4f}", refresh=False)
                progress.update()


def accuracy(model: Classifier, examples: Examples) -> float:
    """The share of the examples whose label the model predicts."""
    predictions = [
        tf.argmax(model(tf.constant(examples.images[start : start + 256])), axis=1).numpy()
        for start in range(0, len(examples.labels), 256)
    ]
    return float(np.mean(np.concatenate(predictions) == examples.labels))


# Reading data. Nothing in this part uses TensorFlow.


class DataError(Exception):
    """What is wrong with a file, in one line."""


KIND_WORDS = {
    "images": ["x", "images", "image", "imgs", "data", "inputs", "features"],
    "labels": ["y", "labels", "label", "targets", "target"],
}
PART_WORDS = {
    "train": ["", "train", "training"],
    "test": ["test", "testing"],
    "validation": ["val", "valid", "validation"],
}
# What an array holds, by its name in lower case and without separators. np.savez calls arrays
# that are given no names arr_0 and arr_1.
ROLES = {"arr0": ("train", "images"), "arr1": ("train", "labels")} | {
    name: (part, kind)
    for part, part_words in PART_WORDS.items()
    for kind, kind_words in KIND_WORDS.items()
    for part_word in part_words
    for kind_word in kind_words
    for name in (kind_word + part_word, part_word + kind_word)
}


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    """The images and labels of an .npz file. Pickles are refused, since they can run code."""
    try:
        with path.open("rb") as file:
            if not zipfile.is_zipfile(file):
                raise DataError("not an .npz file; write one with np.savez(path, x=..., y=...)")
            file.seek(0)
            archive = np.load(file, allow_pickle=False)
            names = [name for name in archive.files if role_of(name)]
            if not names or "arr_2" in archive.files:
                raise DataError(
                    f"cannot tell images from labels among the arrays {archive.files}; name them "
                    "x_train, y_train, x_test and y_test, or images and labels"
                )
            return {name: read_array(archive, name) for name in names}
    except (OSError, ValueError, zipfile.BadZipFile) as error:
        raise DataError(getattr(error, "strerror", None) or f"damaged file: {error}") from None


def read_array(archive: np.lib.npyio.NpzFile, name: str) -> np.ndarray:
    try:
        return np.asarray(archive[name])
    except Exception as error:  # Damage surfaces as many types, from zlib's to the tokenizer's.
        raise DataError(f"cannot read {name}: {' '.join(str(error).split())}") from None


def role_of(name: str) -> tuple[str, str] | None:
    return ROLES.get("".join(filter(str.isalnum, name.lower())))


def as_images(name: str, array: np.ndarray) -> np.ndarray:
    """Images in any usual layout, as float32 of shape [count, height, width, channels]."""
    if array.dtype.kind not in "buif":
        raise DataError(f"{name} must hold real numbers, but its type is {array.dtype}")
    if array.ndim == 2:
        side = math.isqrt(array.shape[1])
        if side * side != array.shape[1]:
            raise DataError(
                f"the rows of {name} have {array.shape[1]} values, which is not a square image; "
                "save it as [count, height, width] or [count, height, width, channels]"
            )
        array = array.reshape(-1, side, side, 1)
    elif array.ndim == 3:
        array = array[..., np.newaxis]
    elif array.ndim != 4:
        raise DataError(f"{name} must have 2 to 4 axes, but its shape is {array.shape}")
    elif array.shape[1] in (1, 3) and array.shape[3] > 4:
        array = array.transpose(0, 2, 3, 1)  # The channels come first, as in PyTorch.
    with np.errstate(over="ignore"):
        images = array.astype(np.float32)
    if not np.isfinite(images).all():
        raise DataError(f"{name} holds NaN or infinite values")
    return images


def as_labels(name: str, array: np.ndarray) -> np.ndarray:
    """One whole number or name per example, from a vector, a column or one-hot rows."""
    if array.dtype.kind not in "buifSU":
        raise DataError(f"{name} must hold numbers or names, but its type is {array.dtype}")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise DataError(f"{name} holds NaN or infinite values")
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    elif array.ndim == 2:
        if not (np.isin(array, (0, 1)).all() and (array.sum(axis=1) == 1).all()):
            raise DataError(f"{name} has shape {array.shape}, but its rows are not one-hot")
        array = array.argmax(axis=1)
    elif array.ndim != 1:
        raise DataError(f"{name} must have 1 or 2 axes, but its shape is {array.shape}")
    if array.dtype.kind == "f" and (array != np.round(array)).any():
        raise DataError(f"{name} holds fractions, but classes must be whole numbers")
    return array


def find_examples(arrays: dict[str, np.ndarray], part: str) -> Examples | None:
    """The training, test or validation examples among the arrays, if there are any."""
    images, labels = (
        [name for name in arrays if role_of(name) == (part, kind)] for kind in KIND_WORDS
    )
    if not images and not labels:
        return None
    for kind, names in zip(KIND_WORDS, (images, labels)):
        if not names:
            raise DataError(f"found {(images + labels)[0]}, but no {kind} to go with it")
        if len(names) > 1:
            raise DataError(f"cannot tell which of {names} holds the {kind}")
        if arrays[names[0]].size == 0:
            raise DataError(f"{names[0]} is empty")
    x, y = as_images(images[0], arrays[images[0]]), as_labels(labels[0], arrays[labels[0]])
    if len(x) != len(y):
        raise DataError(f"{images[0]} has {len(x)} images but {labels[0]} has {len(y)} labels")
    return Examples(x, y)


def split(examples: Examples, random: np.random.Generator) -> tuple[Examples, Examples]:
    """Holds out a random fifth of each class."""
    held_out = np.zeros(len(examples.labels), bool)
    for label in np.unique(examples.labels):
        members = random.permutation(np.flatnonzero(examples.labels == label))
        held_out[members[: round(len(members) / 5)]] = True
    if not held_out.any():
        raise DataError("too few examples to hold any out: no class has three or more")
    images, labels = examples
    return Examples(images[~held_out], labels[~held_out]), Examples(
        images[held_out], labels[held_out]
    )


def prepare(
    arrays: dict[str, np.ndarray], random: np.random.Generator
) -> tuple[Examples, Examples]:
    """Training and held-out examples, with standardized pixels and classes numbered from 0."""
    training = find_examples(arrays, "train")
    test = find_examples(arrays, "test") or find_examples(arrays, "validation")
    if training is None:
        raise DataError(f"no training examples among the arrays {list(arrays)}")
    if test is None:
        training, test = split(training, random)
    if training.images.shape[1:] != test.images.shape[1:]:
        raise DataError(
            f"the training images have shape {training.images.shape[1:]} "
            f"but the test images {test.images.shape[1:]}"
        )
    classes = np.unique(training.labels)
    if len(classes) < 2:
        raise DataError(f"every training label is {classes[0]}, but two classes are needed")
    if unseen := set(test.labels.tolist()) - set(classes.tolist()):
        raise DataError(f"the test label {min(unseen)!r} never occurs in the training labels")
    mean = np.float32(training.images.mean(dtype=np.float64))
    deviation = np.float32(training.images.std(dtype=np.float64) or 1)
    training, test = (
        Examples((images - mean) / deviation, np.searchsorted(classes, labels))
        for images, labels in (training, test)
    )
    return training, test


def load(path: str | None, random: np.random.Generator) -> tuple[Examples, Examples]:
    """The examples in the file at `path`, or else scikit-learn's digits."""
    if path is None:
        from sklearn.datasets import load_digits

        digits = load_digits()
        return prepare({"images": digits.images, "labels": digits.target}, random)
    # `bazel run` starts a program in a folder of its own, and says where the user was.
    folder = Path(os.environ.get("BUILD_WORKING_DIRECTORY", ""))
    return prepare(read_arrays(folder / os.path.expanduser(path)), random)


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", metavar="FILE.npz", help="images and labels to train on")
    parser.add_argument("--epochs", type=int, help="passes over the data (default: by its size)")
    parser.add_argument("--seed", type=int, default=0, help="seed of all random choices")
    arguments = parser.parse_args(argv)
    if arguments.seed < 0 or (arguments.epochs is not None and arguments.epochs < 1):
        parser.error("--epochs must be positive, and --seed must not be negative")

    random = np.random.default_rng(arguments.seed)
    tf.random.set_seed(arguments.seed)
    try:
        training, test = load(arguments.data, random)
    except DataError as error:
        sys.exit(f"error: {arguments.data}: {error}")

    count, height, width, channels = training.images.shape
    classes = int(training.labels.max()) + 1
    print(
        f"{count} training images of {height}x{width}x{channels} in {classes} classes", flush=True
    )
    model = Classifier(height, width, channels, classes)
    train(model, training, arguments.epochs or min(max(40_000 // count, 3), 30), random)
    print(f"Held-out accuracy: {accuracy(model, test):.4f}")


if __name__ == "__main__":
    main()
