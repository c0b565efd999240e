"""`tf.random.experimental`: mostly the older names of what is now in `tf.random`."""

from tensorflow.python.random.generator import Generator as Generator
from tensorflow.python.random.generator import create_rng_state as create_rng_state
from tensorflow.python.random.generator import get_global_generator as get_global_generator
from tensorflow.python.random.generator import set_global_generator as set_global_generator
from tensorflow.python.random.keyed import Algorithm as Algorithm
from tensorflow.python.random.stateless import index_shuffle as index_shuffle
from tensorflow.python.random.stateless import stateless_fold_in as stateless_fold_in
from tensorflow.python.random.stateless import stateless_shuffle as stateless_shuffle
from tensorflow.python.random.stateless import stateless_split as stateless_split
