"""A private path of TensorFlow from which Keras imports these."""

from tensorflow.python.random.seeds import disable_op_determinism as disable_op_determinism
from tensorflow.python.random.seeds import enable_op_determinism as enable_op_determinism
from tensorflow.python.random.seeds import is_op_determinism_enabled as is_op_determinism_enabled
