"""`tf.lookup`: tables from keys to values."""

from tensorflow.lookup import experimental as experimental
from tensorflow.python.lookup.initializers import (
    KeyValueTensorInitializer as KeyValueTensorInitializer,
)
from tensorflow.python.lookup.initializers import TextFileIndex as TextFileIndex
from tensorflow.python.lookup.initializers import TextFileInitializer as TextFileInitializer
from tensorflow.python.lookup.static_tables import StaticHashTable as StaticHashTable
from tensorflow.python.lookup.static_tables import StaticVocabularyTable as StaticVocabularyTable
