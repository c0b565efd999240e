"""The status of an op whose Python function raised an exception."""

from __future__ import annotations

import traceback
import types

from tensorflow.python.framework import errors
from tensorflow.python.framework.source_files import is_own_file

_CODES = (
    ((ValueError, TypeError), errors.INVALID_ARGUMENT),
    (StopIteration, errors.OUT_OF_RANGE),
    (MemoryError, errors.RESOURCE_EXHAUSTED),
    (NotImplementedError, errors.UNIMPLEMENTED),
)


def status_of(error: Exception, trace: types.TracebackType | None) -> tuple[int, bytes]:
    """Returns the code, and a message with the user's part of the traceback."""
    if isinstance(error, errors.OpError):
        code = error.error_code
    else:
        code = next((code for cls, code in _CODES if isinstance(error, cls)), errors.UNKNOWN)
    while trace is not None and is_own_file(trace.tb_frame.f_code.co_filename):
        trace = trace.tb_next
    text = f"{type(error).__name__}: {error}"
    if trace is not None:
        text += "\n" + "".join(traceback.format_exception(type(error), error, trace))
    return code, text.encode(errors="backslashreplace")
