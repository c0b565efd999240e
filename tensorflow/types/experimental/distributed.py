"""The classes of values that have a part for each replica."""

from tensorflow.python.distribute.values import Mirrored as Mirrored
from tensorflow.python.distribute.values import PerReplica as PerReplica
