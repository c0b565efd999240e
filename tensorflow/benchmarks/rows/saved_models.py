"""Rows for starting to serve a saved model."""

from __future__ import annotations

from ..contenders import UPSTREAM
from ..row import Script
from ..targets import Lead

_START = """
import os
import numpy as np
import tensorflow as tf
folder = os.path.join(os.environ["BENCHMARK_FOLDER"], "resnet50")
"""

_EXPORT = """
tf.keras.utils.set_random_seed(0)
model = tf.keras.applications.ResNet50(weights=None, classifier_activation=None)
model.export(folder, verbose=False)
"""

_SERVE = """
image = np.linspace(0, 1, 224 * 224 * 3, dtype=np.float32).reshape(1, 224, 224, 3)
model = tf.saved_model.load(folder)
result = model.serve(image).numpy().max()
"""

ROWS = (
    Script(
        name="load_model",
        title="a new process loads Keras's export of ResNet-50 and classifies one image",
        preparation=_START + _EXPORT,
        code={"tensorflow": _START + _SERVE},
        peers=[UPSTREAM],
        targets=[Lead(10, over=(UPSTREAM,), label="TensorFlow")],
    ),
)
