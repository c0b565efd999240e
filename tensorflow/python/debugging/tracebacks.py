"""Hiding this package's frames from the tracebacks of errors that are raised while tracing."""

from __future__ import annotations

import types

from tensorflow.python.framework.source_files import is_own_file

_is_filtering = True


def enable_traceback_filtering() -> None:
    """Leaves only the user's frames in an error that passes out of a traced function."""
    global _is_filtering
    _is_filtering = True


def disable_traceback_filtering() -> None:
    """Keeps every frame in tracebacks, which helps to debug this package itself."""
    global _is_filtering
    _is_filtering = False


def is_traceback_filtering_enabled() -> bool:
    """Whether tracebacks are filtered, as they are at first."""
    return _is_filtering


def filter_traceback(error: BaseException) -> None:
    """Drops this package's frames from an exception, if it has others and filtering is on."""
    entries, entry = [], error.__traceback__
    while entry is not None:
        if not is_own_file(entry.tb_frame.f_code.co_filename):
            entries.append(entry)
        entry = entry.tb_next
    if _is_filtering and entries:
        for kept in reversed(entries):
            entry = types.TracebackType(entry, kept.tb_frame, kept.tb_lasti, kept.tb_lineno)
        error.__traceback__ = entry
