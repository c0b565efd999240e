"""`tf.lookup.experimental`: tables that can change."""

from tensorflow.python.lookup.mutable_tables import DenseHashTable as DenseHashTable
from tensorflow.python.lookup.mutable_tables import MutableHashTable as MutableHashTable
