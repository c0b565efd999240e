"""How graphs are optimized."""

from tensorflow.python.function.settings import get_experimental_options as get_experimental_options
from tensorflow.python.function.settings import get_jit as get_jit
from tensorflow.python.function.settings import set_experimental_options as set_experimental_options
from tensorflow.python.function.settings import set_jit as set_jit
