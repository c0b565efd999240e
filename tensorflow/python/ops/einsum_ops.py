"""Sums of products over named axes."""

from __future__ import annotations

import functools
import itertools
import math
from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import convert_matching
from tensorflow.python.framework.tensor import Tensor, TensorLike

# In parsed subscripts, one character stands for the ellipsis.
_ELLIPSIS = "*"
_STRATEGIES = ("greedy", "optimal", "branch-2", "branch-all", "auto")
_MOST_OPERANDS_SEARCHED_FULLY = 5
_ASSUMED_UNKNOWN_SIZE = 32

# The positions of two operands, and the equation that replaces them with one at the end.
_Step = tuple[int, int, str]


def _equation(inputs: tuple[str, ...], output: str) -> str:
    return f"{','.join(inputs)}->{output}".replace(_ELLIPSIS, "...")


@functools.lru_cache(maxsize=256)
def _parse(equation: str) -> tuple[tuple[str, ...], str]:
    """The subscripts of the inputs and of the output."""
    left, arrow, output = "".join(equation.split()).replace("...", _ELLIPSIS).partition("->")
    inputs = tuple(left.split(","))
    for subscripts in (*inputs, output):
        letters = subscripts.replace(_ELLIPSIS, "", 1)
        if _ELLIPSIS in equation or (letters and not (letters.isascii() and letters.isalpha())):
            raise ValueError(
                f"einsum: subscripts must be letters and at most one ellipsis, in {equation!r}"
            )
    if not arrow:
        once = sorted(letter for letter in left if letter.isalpha() and left.count(letter) == 1)
        return inputs, _ELLIPSIS * (_ELLIPSIS in left) + "".join(once)
    for letter in output:
        if output.count(letter) > 1:
            raise ValueError(f"einsum: the output of {equation!r} repeats the subscript {letter}")
        if letter != _ELLIPSIS and letter not in left:
            raise ValueError(
                f"einsum: the output's subscript {letter} is in no input: {equation!r}"
            )
    return inputs, output


def _sizes(inputs: tuple[str, ...], shapes: tuple[Any, ...]) -> dict[str, int]:
    """The size of each subscript, or a guess. The ellipsis counts as one axis."""
    known: dict[str, int] = {}
    for subscripts, dims in zip(inputs, shapes, strict=True):
        before, ellipsis, after = subscripts.partition(_ELLIPSIS)
        if dims is None:
            dims = (None,) * len(subscripts)
        named = [*zip(before, dims, strict=False), *zip(after[::-1], dims[::-1], strict=False)]
        known.update((letter, size) for letter, size in named if size is not None)
        if ellipsis:
            hidden = dims[len(before) : len(dims) - len(after)]
            count = math.prod(size or _ASSUMED_UNKNOWN_SIZE for size in hidden)
            known[_ELLIPSIS] = max(count, known.get(_ELLIPSIS, 1))
    return {letter: known.get(letter, _ASSUMED_UNKNOWN_SIZE) for letter in "".join(inputs)}


def _search(inputs: tuple[str, ...], output: str, sizes: dict[str, int]) -> tuple[int, list[_Step]]:
    """A cheap order in which to contract pairs of operands, and its number of multiplications."""

    def count(subscripts: str) -> int:
        return math.prod(sizes[letter] for letter in set(subscripts))

    if len(inputs) == 2:
        return count("".join(inputs)), [(0, 1, _equation(inputs, output))]
    candidates = []
    for i, j in itertools.combinations(range(len(inputs)), 2):
        rest = inputs[:i] + inputs[i + 1 : j] + inputs[j + 1 :]
        joined, needed = inputs[i] + inputs[j], "".join(rest) + output + _ELLIPSIS
        kept = "".join(letter for letter in dict.fromkeys(joined) if letter in needed)
        growth = count(kept) - count(inputs[i]) - count(inputs[j])
        step = (i, j, _equation((inputs[i], inputs[j]), kept))
        candidates.append((growth, count(joined), step, (*rest, kept)))
    if len(inputs) > _MOST_OPERANDS_SEARCHED_FULLY:
        candidates = [min(candidates)]
    orders = []
    for _, cost, step, remaining in candidates:
        later_cost, later_steps = _search(remaining, output, sizes)
        orders.append((cost + later_cost, [step, *later_steps]))
    return min(orders)


@functools.lru_cache(maxsize=256)
def contraction_order(equation: str, shapes: tuple[Any, ...]) -> list[_Step]:
    """The steps that compute `equation` for two or more operands of the given partial shapes."""
    inputs, output = _parse(equation)
    return _search(inputs, output, _sizes(inputs, shapes))[1]


def einsum(equation: str, *inputs: TensorLike, **kwargs: Any) -> Tensor:
    """Multiplies the inputs' elements, and sums over the subscripts that the output lacks.

    `"ij,jk->ik"` is a matrix product, and `...` stands for axes that broadcast. Without `->`, the
    output has the subscripts that appear once, in alphabetical order. Many operands are multiplied
    in pairs, in an order found by the same search whichever strategy `optimize` names. The other
    keyword is `name`.
    """
    name = kwargs.pop("name", None)
    strategy = kwargs.pop("optimize", "greedy")
    if kwargs:
        raise TypeError(f"einsum: the keywords are name and optimize, not {', '.join(kwargs)}")
    if isinstance(strategy, str) and strategy not in _STRATEGIES:
        raise ValueError(f"einsum: optimize must be one of {_STRATEGIES}, but is {strategy!r}")
    subscripts, output = _parse(equation)
    if len(subscripts) != len(inputs):
        raise ValueError(
            f"einsum: {equation!r} needs {len(subscripts)} inputs, but there are {len(inputs)}"
        )
    if len(inputs) <= 2:
        return raw.Einsum(inputs, _equation(subscripts, output), name=name)
    operands = list(convert_matching(*inputs))
    for i, j, step in contraction_order(equation, tuple(x._dims for x in operands)):
        second, first = operands.pop(j), operands.pop(i)
        operands.append(raw.Einsum([first, second], step, name=None if operands else name))
    return operands[0]
