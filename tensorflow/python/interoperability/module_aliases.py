"""Second names for packages, such as `tensorflow.keras` for `keras`."""

from __future__ import annotations

import importlib
import importlib.machinery
import importlib.util
import sys
from types import ModuleType
from typing import Any

_targets: dict[str, str] = {}


def _real_name(name: str) -> str | None:
    for alias, target in _targets.items():
        if name.startswith(f"{alias}."):
            return target + name.removeprefix(alias)
    return None


class _AliasImporter:
    """Gives the modules below an alias as they are. Python would load each a second time."""

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> Any:
        real_name = _real_name(name)
        if real_name is None or importlib.util.find_spec(real_name) is None:
            return None
        loader: Any = cls
        return importlib.machinery.ModuleSpec(name, loader, loader_state=real_name)

    @staticmethod
    def create_module(spec: Any) -> None:
        return None

    @staticmethod
    def exec_module(module: Any) -> None:
        sys.modules[module.__name__] = importlib.import_module(module.__spec__.loader_state)


def alias_submodules(alias: str, target: str) -> ModuleType:
    """Makes each `alias.x` import `target.x`. Returns the module `target`."""
    if not _targets:
        importer: Any = _AliasImporter
        sys.meta_path.insert(0, importer)
    _targets[alias] = target
    return importlib.import_module(target)


def replace_module(alias: str, target: str) -> None:
    """Called by the module `alias` as it is imported: the import then gives `target` instead."""
    sys.modules[alias] = alias_submodules(alias, target)
