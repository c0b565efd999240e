"""`tf.compat.v1.logging`: the logger of `tf.get_logger`."""

from logging import DEBUG as DEBUG
from logging import ERROR as ERROR
from logging import FATAL as FATAL
from logging import INFO as INFO
from logging import WARN as WARN

from tensorflow.python.version_one.logs import debug as debug
from tensorflow.python.version_one.logs import error as error
from tensorflow.python.version_one.logs import get_verbosity as get_verbosity
from tensorflow.python.version_one.logs import info as info
from tensorflow.python.version_one.logs import log as log
from tensorflow.python.version_one.logs import set_verbosity as set_verbosity
from tensorflow.python.version_one.logs import warning as warning

warn = warning
