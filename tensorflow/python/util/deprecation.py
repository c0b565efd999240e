"""What TensorBoard imports from here. Without it, TensorBoard reads only one event file."""

from __future__ import annotations

import contextlib


def silence() -> contextlib.AbstractContextManager[None]:
    """Returns a block without deprecation warnings, of which Rillflow gives none anyway."""
    return contextlib.nullcontext()
