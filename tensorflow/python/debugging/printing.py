"""Printing and formatting tensors, at the time when their values are known."""

from __future__ import annotations

import functools
import itertools
import sys
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, is_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.framework.text import as_str
from tensorflow.python.structure import nest

# By the names of the functions of `logging`, absl and `tf.compat.v1.logging`.
_LOG_STREAMS = {
    "info": "log(info)",
    "warn": "log(warning)",
    "warning": "log(warning)",
    "error": "log(error)",
}


def string_format(
    template: str, inputs: Any, placeholder: str = "{}", summarize: int = 3, name: str | None = None
) -> Tensor:
    """Returns `template` with one tensor of `inputs` in the place of each `placeholder`.

    A long axis shows its first and last `summarize` items. With -1 it shows all.
    """
    inputs = [inputs] if is_tensor(inputs) else list(inputs)
    if template.count(placeholder) != len(inputs):
        raise ValueError(
            f"The template expects {template.count(placeholder)} tensors, but there are "
            f"{len(inputs)} inputs."
        )
    return raw.StringFormat(inputs, template, placeholder, summarize, name=name)


@functools.cache
def _writer(stream_name: str) -> Any:
    """Writes through `sys`, which notebooks and tests redirect, and in order with `print`."""

    def write(tensors: list[Tensor]) -> list[Tensor]:
        stream = getattr(sys, stream_name)
        if stream is not None:
            stream.write(tensors[0].numpy().decode(errors="backslashreplace"))
            stream.flush()
        return []

    return _core.callback(write)


def _stream_name(stream: Any) -> str:
    for name in ("stdout", "stderr"):
        if stream is getattr(sys, name) or stream is getattr(sys, f"__{name}__"):
            return name
    if isinstance(stream, str) and stream.startswith("file://"):
        return stream
    if callable(stream) and getattr(stream, "__name__", None) in _LOG_STREAMS:
        return _LOG_STREAMS[stream.__name__]
    raise ValueError(
        f"Unsupported output stream {stream!r}. Use sys.stdout, sys.stderr, a logging function "
        "(info, warning or error), or 'file://<path>'."
    )


class _Hole:
    """Stands for a tensor in a structure that is being formatted."""

    def __init__(self, mark: str) -> None:
        self._mark = mark

    def __repr__(self) -> str:
        return self._mark


def _printed(value: Any) -> tuple[str, list[Any]]:
    """A template, and the tensors that fill it. A composite gives its own with `_printed()`."""
    return value._printed() if hasattr(value, "_printed") else ("{}", [value])


def _format(inputs: tuple[Any, ...], sep: str, summarize: int) -> Any:
    import pprint

    leaves = nest.flatten(inputs)
    tensors = [part for leaf in leaves if is_tensor(leaf) for part in _printed(leaf)[1]]
    is_alone = len(inputs) == 1 and is_tensor(inputs[0]) and not hasattr(inputs[0], "_printed")
    tensors = [x if hasattr(x, "_printed") else convert_to_tensor(x) for x in tensors]
    if is_alone and tensors[0].dtype == dtypes.string and tensors[0].ndim == 0:
        return tensors[0]
    for attempt in itertools.count():
        # The user's own text may hold a mark. Another is then tried.
        mark = f"<{attempt}~>"
        holes = [_Hole(_printed(x)[0].replace("{}", mark)) if is_tensor(x) else x for x in leaves]
        shown = nest.pack_sequence_as(inputs, holes)
        template = sep.join(x if isinstance(x, str) else pprint.pformat(x) for x in shown)
        if template.count(mark) <= len(tensors):
            return string_format(template, tensors, mark, summarize)


def print_(*inputs: Any, **kwargs: Any) -> Any:
    """Prints tensors, Python values and structures of them, each time that the op runs.

    It takes `output_stream` (`sys.stderr` by default, `sys.stdout`, a logging function, or
    "file://<path>" to append), `summarize` (as `tf.strings.format` does), `sep`, `end` and `name`.
    """
    options = {"output_stream": sys.stderr, "summarize": 3, "sep": " ", "end": "\n", "name": None}
    if unknown := kwargs.keys() - options.keys():
        raise ValueError(f"Unrecognized keyword arguments for tf.print: {sorted(unknown)}")
    given: dict[str, Any] = options | {k: v for k, v in kwargs.items() if v is not None}
    stream = _stream_name(given["output_stream"])
    text = _format(inputs, as_str(given["sep"]), given["summarize"])
    writer = _writer("stdout" if stream == "stdout" else "stderr")
    return raw.PrintV2(text, stream, given["end"], name=given["name"], _callback=writer)


def print_and_pass(
    input_: TensorLike,
    data: Any,
    message: str | None = None,
    first_n: int | None = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Returns `input_`, and prints `message` and `data` the `first_n` times that it is computed."""
    writer = _writer("stderr")
    return raw.Print(input_, list(data), message, first_n, summarize, name=name, _callback=writer)


def timestamp(name: str | None = None) -> Tensor:
    """Returns the seconds since the Unix epoch at which the op runs, as a float64."""
    return raw.Timestamp(name=name)
