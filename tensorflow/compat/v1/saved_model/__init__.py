"""`tf.compat.v1.saved_model`: loading a saved model into a session."""

from tensorflow.compat.v1.saved_model import loader as loader
from tensorflow.compat.v1.saved_model import signature_constants as signature_constants
from tensorflow.compat.v1.saved_model import tag_constants as tag_constants
from tensorflow.python.older_models.sessions import (
    get_tensor_from_tensor_info as get_tensor_from_tensor_info,
)
from tensorflow.python.older_models.sessions import load as load
from tensorflow.python.version_one.aliases import finder as _finder

__getattr__ = _finder(
    "saved_model.",
    {
        "load_v2": "saved_model.load",
        "maybe_saved_model_directory": "saved_model.contains_saved_model",
    },
    {},
    refused="",
)
