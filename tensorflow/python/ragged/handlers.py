"""Connects the public functions to their ragged versions."""

from __future__ import annotations


def register_all() -> None:
    """Runs once, when the first ragged tensor is made."""
