"""Trains a recurrent network to tell praise from blame, starting from raw strings.

Give it sentences as arguments to have them judged. "not" flips an adjective, so counting words
would not do.
"""

from __future__ import annotations

import itertools
import sys
from collections.abc import Sequence
from typing import Any

import tensorflow as tf
from tensorflow.keras import layers

SUBJECTS = ("The film", "This book", "Our hotel", "The food", "It")
ADVERBS = ("", "really", "very", "not", "not very", "really not")
ADJECTIVES = {"good": 1, "great": 1, "lovely": 1, "bad": 0, "dull": 0, "awful": 0}


def reviews() -> Any:
    """Returns batches of made-up sentences, with the label 1 for praise."""
    examples = [
        (f"{subject} was {adverb} {adjective}.", ADJECTIVES[adjective] ^ ("not" in adverb))
        for subject, adverb, adjective in itertools.product(SUBJECTS, ADVERBS, ADJECTIVES)
    ]
    sentences, labels = map(list, zip(*examples))
    return tf.data.Dataset.from_tensor_slices((sentences, labels)).shuffle(len(labels)).batch(16)


def train(epochs: int = 15) -> Any:
    """Returns a model from a batch of strings to the probability that each is praise."""
    tf.keras.utils.set_random_seed(0)
    dataset = reviews()
    tokenize = layers.TextVectorization(output_sequence_length=8)
    tokenize.adapt(dataset.map(lambda sentences, labels: sentences))
    model = tf.keras.Sequential(
        [
            tf.keras.Input((), dtype="string"),
            tokenize,
            layers.Embedding(tokenize.vocabulary_size(), 16),
            layers.Bidirectional(layers.GRU(16)),
            layers.Dense(1, activation="sigmoid"),
        ]
    )
    model.compile(tf.optimizers.Adam(0.02), "binary_crossentropy", metrics=["accuracy"])
    model.fit(dataset, epochs=epochs, shuffle=False, verbose=2)
    return model


def judge(model: Any, sentences: Sequence[str]) -> list[float]:
    """Returns how likely each sentence is to be praise."""
    return model.predict(tf.constant(sentences), verbose=0)[:, 0].tolist()


if __name__ == "__main__":
    given = sys.argv[1:] or ["The hotel was great!", "The hotel was not great."]
    for sentence, praise in zip(given, judge(train(), given)):
        print(f"{praise:4.0%} praise: {sentence}")
