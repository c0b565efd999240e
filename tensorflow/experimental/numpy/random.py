"""Random arrays."""

from tensorflow.python.numpy_api.sampling import poisson as poisson
from tensorflow.python.numpy_api.sampling import rand as rand
from tensorflow.python.numpy_api.sampling import randint as randint
from tensorflow.python.numpy_api.sampling import randn as randn
from tensorflow.python.numpy_api.sampling import random as random
from tensorflow.python.numpy_api.sampling import seed as seed
from tensorflow.python.numpy_api.sampling import standard_normal as standard_normal
from tensorflow.python.numpy_api.sampling import uniform as uniform
