"""`tf.compat.v1.saved_model.loader`."""

from tensorflow.python.older_models.sessions import load as load
from tensorflow.python.saved_model.folder import contains_saved_model as maybe_saved_model_directory  # noqa: F401
