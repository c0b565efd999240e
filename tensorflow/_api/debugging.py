"""Top-level names for printing and checking."""

from tensorflow.python.debugging.assertions import Assert as Assert
from tensorflow.python.debugging.assertions import assert_equal as assert_equal
from tensorflow.python.debugging.assertions import assert_greater as assert_greater
from tensorflow.python.debugging.assertions import assert_less as assert_less
from tensorflow.python.debugging.logs import get_logger as get_logger
from tensorflow.python.debugging.printing import print_ as print  # noqa: F401
from tensorflow.python.debugging.printing import timestamp as timestamp
from tensorflow.python.debugging.shape_assertions import assert_rank as assert_rank
