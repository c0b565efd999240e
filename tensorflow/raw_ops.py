"""Every op of the registry, called by its own name with its own arguments."""

from tensorflow.python.framework.raw import __dir__ as __dir__
from tensorflow.python.framework.raw import __getattr__ as __getattr__
