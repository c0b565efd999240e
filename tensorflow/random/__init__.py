"""`tf.random`: random numbers, from seeds and from generators."""

from tensorflow.python.nn.candidates import all_candidate_sampler as all_candidate_sampler
from tensorflow.python.nn.candidates import (
    fixed_unigram_candidate_sampler as fixed_unigram_candidate_sampler,
)
from tensorflow.python.nn.candidates import (
    learned_unigram_candidate_sampler as learned_unigram_candidate_sampler,
)
from tensorflow.python.nn.candidates import (
    log_uniform_candidate_sampler as log_uniform_candidate_sampler,
)
from tensorflow.python.nn.candidates import uniform_candidate_sampler as uniform_candidate_sampler
from tensorflow.python.random.generator import Generator as Generator
from tensorflow.python.random.generator import create_rng_state as create_rng_state
from tensorflow.python.random.generator import get_global_generator as get_global_generator
from tensorflow.python.random.generator import set_global_generator as set_global_generator
from tensorflow.python.random.keyed import Algorithm as Algorithm
from tensorflow.python.random.seeds import set_seed as set_seed
from tensorflow.python.random.stateful import categorical as categorical
from tensorflow.python.random.stateful import normal as normal
from tensorflow.python.random.stateful import shuffle as shuffle
from tensorflow.python.random.stateful import truncated_normal as truncated_normal
from tensorflow.python.random.stateful import uniform as uniform
from tensorflow.python.random.stateless import fold_in as fold_in
from tensorflow.python.random.stateless import split as split
from tensorflow.python.random.stateless import stateless_categorical as stateless_categorical
from tensorflow.python.random.stateless import stateless_normal as stateless_normal
from tensorflow.python.random.stateless import (
    stateless_truncated_normal as stateless_truncated_normal,
)
from tensorflow.python.random.stateless import stateless_uniform as stateless_uniform
from tensorflow.python.random.variates import gamma as gamma
from tensorflow.python.random.variates import poisson as poisson
from tensorflow.python.random.variates import stateless_binomial as stateless_binomial
from tensorflow.python.random.variates import stateless_gamma as stateless_gamma
from tensorflow.python.random.variates import (
    stateless_parameterized_truncated_normal as stateless_parameterized_truncated_normal,
)
from tensorflow.python.random.variates import stateless_poisson as stateless_poisson
from tensorflow.random import experimental as experimental
