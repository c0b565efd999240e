"""Exports a Keras model as a SavedModel, and answers requests from that alone.

    export_and_serve.py export FOLDER
    echo '[[5.1, 3.5, 1.4, 0.2]]' | export_and_serve.py serve FOLDER

Each line of input is a JSON list of iris flowers, as four measurements in centimetres. Serving
needs neither Keras nor the model's code.
"""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Iterable, Iterator

import tensorflow as tf


def export(folder: str) -> None:
    """Trains a classifier, and writes it with its preprocessing and the names of its classes."""
    from sklearn.datasets import load_iris

    tf.keras.utils.set_random_seed(0)
    iris, layers = load_iris(), tf.keras.layers
    normalize = layers.Normalization()
    normalize.adapt(iris.data)
    model = tf.keras.Sequential(
        [tf.keras.Input((4,)), normalize, layers.Dense(16, "relu"), layers.Dense(3, "softmax")]
    )
    model.compile(tf.optimizers.Adam(0.05), "sparse_categorical_crossentropy")
    model.fit(iris.data, iris.target, epochs=10, verbose=0)

    def classify(flowers: tf.Tensor) -> dict[str, tf.Tensor]:
        best = tf.argmax(model(flowers), axis=1)
        return {"species": tf.gather(iris.target_names.tolist(), best)}

    archive = tf.keras.export.ExportArchive()
    archive.track(model)
    archive.add_endpoint("classify", classify, [tf.TensorSpec([None, 4], name="flowers")])
    archive.write_out(folder, verbose=False)


def serve(folder: str, requests: Iterable[str]) -> Iterator[str]:
    """Yields a line of JSON for each request: the species, or what was wrong with it."""
    classify = tf.saved_model.load(folder).signatures["classify"]
    for request in requests:
        try:
            species = classify(flowers=tf.constant(json.loads(request), tf.float32))["species"]
        except (TypeError, ValueError, tf.errors.InvalidArgumentError) as error:
            yield json.dumps({"error": str(error)})
        else:
            yield json.dumps({"species": [name.decode() for name in species.numpy()]})


def main() -> None:
    """Does what the command line says."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("action", choices=["export", "serve"])
    parser.add_argument("folder")
    arguments = parser.parse_args()
    if arguments.action == "export":
        export(arguments.folder)
    else:
        for answer in serve(arguments.folder, sys.stdin):
            print(answer, flush=True)


if __name__ == "__main__":
    main()
