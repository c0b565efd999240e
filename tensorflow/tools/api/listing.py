"""Lists the public API, a name and its arguments on each line. Run it to update public_api.txt."""

from __future__ import annotations

import enum
import importlib
import inspect
import os
import pkgutil
import types
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow.python.bindings import _core

CHECKED_IN = Path("tensorflow/tools/api/public_api.txt")
UPDATE = "./tools/bazel run //tensorflow/tools/api:update"

_NOT_PUBLIC = {"benchmarks", "c", "compiler", "core", "examples", "include", "python", "tools"}
# Namespaces whose contents are `tf`'s again, or Keras's, which change with its version.
_ALIASES = {"initializers", "keras", "losses", "metrics", "optimizers", "v2"}


class _Default:
    def __repr__(self) -> str:
        return "..."


def _arguments(function: Any) -> str:
    """Defaults are only marked, since their text varies with the versions of Python and NumPy."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return ""
    bare = [
        one.replace(
            annotation=one.empty, default=one.empty if one.default is one.empty else _Default()
        )
        for one in parameters
    ]
    return str(inspect.Signature(bare))


def _op_arguments(name: str) -> str:
    op = _core.describe_op(name)
    attrs = [attr for attr in op["attrs"] if not attr["is_inferred"]]
    names = [
        one["name"] + ("" if one.get("default") is None else "=...") for one in op["inputs"] + attrs
    ]
    return f"({', '.join(names)})"


def _is_ours(value: Any) -> bool:
    module = getattr(value, "__module__", None) or ""
    return module.partition(".")[0] == "tensorflow" and not module.endswith("_pb2")


def _names(module: types.ModuleType, prefix: str) -> Iterator[tuple[str, Any]]:
    below = {found.name for found in pkgutil.iter_modules(getattr(module, "__path__", []))}
    for name in sorted({*dir(module), *below}):
        is_hidden = module is tf and (name in _NOT_PUBLIC or name.startswith("lib"))
        if is_hidden or name.startswith("_") or name.endswith("_test"):
            continue
        if name in _ALIASES and name in below:
            yield f"{prefix}.{name}", None
            continue
        if name in below:
            value = importlib.import_module(f"{module.__name__}.{name}")
        else:
            value = getattr(module, name)
        yield f"{prefix}.{name}", value
        if inspect.ismodule(value) and value.__name__ == f"{module.__name__}.{name}":
            yield from _names(value, f"{prefix}.{name}")


def _class_lines(name: str, kind: type, public: Mapping[type, str]) -> Iterator[str]:
    """What a class inherits from a public one is listed only there."""
    bases = [base for base in kind.__mro__[1:] if base in public]
    yield f"{name}: class" + "".join(f" < {public[base]}" for base in bases)
    inherited = {ancestor for base in bases for ancestor in base.__mro__}
    members: dict[str, Any] = {}
    for base in reversed(kind.__mro__):
        if _is_ours(base) and base not in inherited:
            members.update(vars(base))
    for member, value in sorted(members.items()):
        function = getattr(value, "__func__", value)
        is_constructor = member in ("__init__", "__new__") and not issubclass(kind, enum.Enum)
        if is_constructor or member == "__call__" or not member.startswith("_"):
            yield f"{name}.{member}{_arguments(function) if inspect.isfunction(function) else ''}"


def describe(names: Mapping[str, Any]) -> list[str]:
    """Returns the lines for these objects, by their public names."""
    public: dict[type, str] = {}
    for name in sorted(names, key=lambda name: (".compat." in name, name.count("."), name)):
        if inspect.isclass(names[name]) and _is_ours(names[name]):
            public.setdefault(names[name], name)
    lines: list[str] = []
    for name, value in names.items():
        if inspect.isclass(value) and value in public:
            is_alias = public[value] != name
            lines += (
                [f"{name} = {public[value]}"] if is_alias else _class_lines(name, value, public)
            )
        elif name.startswith("tf.raw_ops."):
            lines.append(name + _op_arguments(name.removeprefix("tf.raw_ops.")))
        else:
            lines.append(name + (_arguments(value) if callable(value) and _is_ours(value) else ""))
    return lines


def public_api() -> list[str]:
    """Returns the lines for the whole package."""
    return describe(dict(_names(tf, "tf")))


if __name__ == "__main__":
    path = Path(os.environ["BUILD_WORKSPACE_DIRECTORY"], CHECKED_IN)
    path.write_text("".join(f"{line}\n" for line in public_api()))
