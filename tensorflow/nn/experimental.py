"""`tf.nn.experimental`: dropout from other sources of randomness."""

from tensorflow.python.random.dropout import general_dropout as general_dropout
from tensorflow.python.random.dropout import stateless_dropout as stateless_dropout
