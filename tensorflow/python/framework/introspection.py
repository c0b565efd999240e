"""What users' functions and classes declare.

From Python 3.14 an annotation is evaluated when it is read, and may name what does not exist.
"""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from typing import Any

if sys.version_info >= (3, 14):
    from annotationlib import Format

    _SIGNATURE_OPTIONS = {"annotation_format": Format.FORWARDREF}
    _ANNOTATION_OPTIONS = {"format": Format.FORWARDREF}
else:
    _SIGNATURE_OPTIONS: dict[str, Any] = {}
    _ANNOTATION_OPTIONS: dict[str, Any] = {}


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """`inspect.signature`, with a forward reference for each annotation that has no value."""
    return inspect.signature(function, **_SIGNATURE_OPTIONS)


def annotations_of(cls: type) -> dict[str, Any]:
    """The class's own annotations, with a forward reference for each that has no value."""
    return inspect.get_annotations(cls, **_ANNOTATION_OPTIONS)
