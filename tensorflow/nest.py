"""`tf.nest`: functions over nested lists, tuples and dictionaries."""

from tensorflow.python.structure.nest import assert_same_structure as assert_same_structure
from tensorflow.python.structure.nest import flatten as flatten
from tensorflow.python.structure.nest import is_nested as is_nested
from tensorflow.python.structure.nest import map_structure as map_structure
from tensorflow.python.structure.nest import pack_sequence_as as pack_sequence_as
