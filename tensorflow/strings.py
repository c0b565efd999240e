"""`tf.strings`: operations on string tensors."""

from tensorflow.python.debugging.printing import string_format as format  # noqa: F401
from tensorflow.python.strings.regex import regex_full_match as regex_full_match
from tensorflow.python.strings.regex import regex_replace as regex_replace
