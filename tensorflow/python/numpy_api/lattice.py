"""The promotion rules of the "all" and "safe" conversion modes.

The result of two types is their least upper bound in a lattice. Python's numbers are weak: they
lie below every dtype of their kind.
"""

from __future__ import annotations

import functools

from tensorflow.python.framework import dtypes

_NEXT_WIDER = {
    "bool": ("int*",),
    "int*": ("uint8", "int8", "float*"),
    "uint8": ("uint16", "int16"),
    "uint16": ("uint32", "int32"),
    "uint32": ("uint64", "int64"),
    "uint64": ("double*",),
    "int8": ("int16",),
    "int16": ("int32",),
    "int32": ("int64",),
    "int64": ("double*",),
    "float*": ("double*",),
    "double*": ("bfloat16", "float16", "complex*"),
    "bfloat16": ("float32",),
    "float16": ("float32",),
    "float32": ("float64", "complex64"),
    "float64": ("complex128",),
    "complex*": ("complex64",),
    "complex64": ("complex128",),
    "complex128": (),
}
WEAK = {bool: "bool", int: "int*", float: "float*", complex: "complex*"}
_STORED_AS = {"int*": "int32", "float*": "float32", "double*": "float64", "complex*": "complex128"}


def dtype_of(kind: str) -> dtypes.DType:
    """The dtype that holds values of a type of the lattice."""
    return dtypes.as_dtype(_STORED_AS.get(kind, kind))


@functools.cache
def _upper_bounds(kind: str) -> frozenset[str]:
    return frozenset([kind]).union(*map(_upper_bounds, _NEXT_WIDER[kind]))


def _is_safe(first: str, second: str, result: str) -> bool:
    """Whether no precision is lost, and the result is no wider than both operands."""
    if "bool" in (first, second) or "int*" in (first, second):
        return True
    if {first, second} == {"complex*", "float64"}:
        return True
    if result not in (first, second):
        return False
    other = second if result == first else first
    if other in _STORED_AS:
        return True
    source, target = dtype_of(other), dtype_of(result)
    return not source.is_integer or target.is_integer or source.size < target.real_dtype.size


def join(first: str, second: str, must_be_safe: bool) -> str:
    """The type of an operation on two types."""
    if first == second:
        return first
    if first not in _NEXT_WIDER or second not in _NEXT_WIDER:
        raise TypeError(f"There is no type to which both {first} and {second} can be promoted.")
    common = _upper_bounds(first) & _upper_bounds(second)
    result = next(kind for kind in common if _upper_bounds(kind) == common)
    if must_be_safe and not _is_safe(first, second, result):
        raise TypeError(
            f"The 'safe' conversion mode does not promote {dtype_of(first).name} with "
            f"{dtype_of(second).name}. Cast one of them, or use the mode 'all'."
        )
    return result
