"""`tf.compat.v1.saved_model.tag_constants`."""

from tensorflow.python.saved_model.constants import GPU as GPU
from tensorflow.python.saved_model.constants import SERVING as SERVING
from tensorflow.python.saved_model.constants import TPU as TPU
from tensorflow.python.saved_model.constants import TRAINING as TRAINING
