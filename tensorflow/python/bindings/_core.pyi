"""The extension is private. Its typed face is the Python that wraps it."""

from typing import Any

def __getattr__(name: str) -> Any: ...
