"""The package's logger."""

from __future__ import annotations

import functools
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import logging


@functools.cache
def get_logger() -> logging.Logger:
    """Returns the logger "tensorflow". Unless logging is set up, it writes to standard error."""
    import logging

    logger = logging.getLogger("tensorflow")
    if not logger.hasHandlers():
        handler = logging.StreamHandler(sys.stderr)
        handler.setFormatter(logging.Formatter(logging.BASIC_FORMAT))
        logger.addHandler(handler)
    return logger
