"""The ops of the registry as callables, such as `raw.MatMul(a, b, transpose_a=True)`.

Each takes its inputs and then its attributes, by position or keyword, and `name`.
"""

from __future__ import annotations

import typing

from tensorflow.python.bindings import _core


# Names here hide ops, so `Any` is not imported by itself.
def __getattr__(name: str) -> typing.Any:
    op = _core.find_op(name)
    if op is None:
        raise AttributeError(f"The op {name!r} is not implemented in Rillflow.")
    return globals().setdefault(name, op)


def __dir__() -> list[str]:
    return [name for name in _core.op_names() if not name.startswith("_")]
