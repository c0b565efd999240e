"""A private path of TensorFlow from which programs import these."""

from tensorflow.compat.v1.saved_model.signature_constants import *  # noqa: F403
