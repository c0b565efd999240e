"""Top-level names for strings."""

from tensorflow.python.strings.elementwise import as_string as as_string
from tensorflow.python.strings.elementwise import fingerprint as fingerprint
