"""The package's logger as plain functions."""

from __future__ import annotations

from tensorflow.python.debugging.logs import get_logger

_logger = get_logger()
debug, info, warning, error, log = (
    _logger.debug,
    _logger.info,
    _logger.warning,
    _logger.error,
    _logger.log,
)
set_verbosity, get_verbosity = _logger.setLevel, _logger.getEffectiveLevel
