"""Regular expressions over string tensors, in RE2's syntax."""

from __future__ import annotations

from tensorflow.python.framework import raw
from tensorflow.python.framework.tensor import Tensor, TensorLike


def regex_full_match(input: TensorLike, pattern: TensorLike, name: str | None = None) -> Tensor:
    """Returns, for each string, whether the scalar `pattern` matches all of it."""
    if isinstance(pattern, (str, bytes)):
        return raw.StaticRegexFullMatch(input, pattern, name=name)
    return raw.RegexFullMatch(input, pattern, name=name)


def regex_replace(
    input: TensorLike,
    pattern: TensorLike,
    rewrite: TensorLike,
    replace_global: bool = True,
    name: str | None = None,
) -> Tensor:
    r"""Replaces the matches of `pattern` in each string, or only the first, with `rewrite`.

    In `rewrite`, `\0` is the whole match, `\1` to `\9` are its groups, and `\\` is a backslash.
    """
    if isinstance(pattern, (str, bytes)) and isinstance(rewrite, (str, bytes)):
        return raw.StaticRegexReplace(input, pattern, rewrite, replace_global, name=name)
    return raw.RegexReplace(input, pattern, rewrite, replace_global, name=name)
