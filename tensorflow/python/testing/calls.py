"""Reads `.calls` files and runs their calls. It uses the public API alone, so upstream can too.

A call is a line of Python statements, whose last is an expression. Indented lines continue it.
It may use `tf`, `np`, `tnp`, a fresh temporary `folder`, and the seeded inputs `floats(...)` and
`ints(...)`. A comment at its end may hold these flags:

  eager         Do not run it in a tf.function.
  no-gradient   Do not compare its gradients.
  no-forward    Do not compare forward mode with its gradients.
  shape         Compare dtypes and shapes only.
  loose-shape   Tracing may know less of its shapes than upstream does.
  tolerance=X   Relative and absolute. The default depends on the dtype.
"""

from __future__ import annotations

import ast
import re
import tempfile
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import tensorflow as tf

_FLAG = r"eager|no-gradient|no-forward|shape|loose-shape|tolerance=\S+"
_FLAGS = re.compile(rf"\s+#((?:[ ,#]+(?:{_FLAG}))+)[ \t]*$", re.MULTILINE)


class Call:
    """One call of a `.calls` file."""

    def __init__(self, text: str) -> None:
        words = " ".join(_FLAGS.findall(text)).replace(",", " ").replace("#", " ").split()
        self.flags = dict(word.partition("=")[::2] for word in words)
        self.source = _FLAGS.sub("", text).strip()
        self.key = f"{zlib.crc32(self.source.encode()):08x}"
        try:
            self.tree = ast.parse(self.source)
        except SyntaxError:  # The indented lines are statements of their own.
            self.tree = ast.parse(re.sub(r"\n {1,4}", "\n", self.source))
        *statements, last = self.tree.body
        if not isinstance(last, ast.Expr):
            raise SyntaxError(f"A call must end with an expression: {self.source}")
        self._statements = compile(ast.Module(statements, []), "<call>", "exec")
        self._expression = compile(ast.Expression(last.value), "<call>", "eval")

    def run(self, supply: Callable[[Any], Any], finish: Callable[[Any], Any]) -> Any:
        """Evaluates the call, with `supply(array)` for each input. Returns `finish(result)`."""
        random = np.random.RandomState(int(self.key, 16))

        def floats(*shape: int, low: float = -2, high: float = 2, dtype: Any = "float32") -> Any:
            real, imaginary = random.uniform(low, high, (2, *shape))
            dtype = tf.as_dtype(dtype)
            values = real + 1j * imaginary if dtype.is_complex else real
            return supply(np.asarray(values).astype(dtype.as_numpy_dtype))

        def ints(*shape: int, low: int = 0, high: int = 10, dtype: Any = "int32") -> Any:
            values = random.randint(low, high, shape, np.int64)
            return supply(np.asarray(values).astype(tf.as_dtype(dtype).as_numpy_dtype))

        with tempfile.TemporaryDirectory() as folder:
            scope = {"tf": tf, "np": np, "tnp": tf.experimental.numpy, "folder": folder}
            scope |= {"floats": floats, "ints": ints, "__name__": "call"}
            try:
                exec(self._statements, scope)
                return finish(eval(self._expression, scope))
            finally:
                tf.random.set_seed(None)

    def eagerly(self) -> tuple[Any, list[Any]]:
        """Returns a summary of the result or the exception, and the inputs."""
        inputs: list[Any] = []

        def supply(array: Any) -> Any:
            inputs.append(tf.constant(array))
            return inputs[-1]

        try:
            return self.run(supply, summarize), inputs
        except Exception as error:
            return {"raises": type(error).__name__, "error": error}, inputs

    def traced(self, inputs: Sequence[Any], knows_sizes: bool) -> tuple[Any, list[Any]]:
        """Runs it in a tf.function. Returns a summary, and the static shapes of the tensors."""
        specs = [
            tf.TensorSpec(x.shape if knows_sizes else [None] * x.ndim, x.dtype) for x in inputs
        ]
        shapes: list[Any] = []

        def body(*arguments: Any) -> Any:
            remaining = iter(arguments)
            result = self.run(lambda _: next(remaining), lambda result: result)
            dense = [x for x in tf.nest.flatten(result) if isinstance(x, tf.Tensor)]
            shapes[:] = [None if x.shape.rank is None else x.shape.as_list() for x in dense]
            return result

        return summarize(tf.function(body, specs, autograph=False)(*inputs)), shapes

    def gradients(self) -> list[Any]:
        """Returns, for each floating input, the gradient of a weighted sum of the results."""
        sources: list[Any] = []

        def supply(array: Any) -> Any:
            tensor = tf.constant(array)
            if _is_inexact(tensor):
                tape.watch(tensor)
                sources.append(tensor)
            return tensor

        with tf.GradientTape() as tape:
            targets = self.run(supply, inexact_leaves)
        if not sources or not targets:
            return []
        found = tape.gradient(targets, sources, [weights_like(target) for target in targets])
        return [
            tf.zeros_like(source) if gradient is None else tf.convert_to_tensor(gradient)
            for source, gradient in zip(sources, found)
        ]


def _is_inexact(value: Any) -> bool:
    return isinstance(value, tf.Tensor) and (value.dtype.is_floating or value.dtype.is_complex)


def inexact_leaves(result: Any) -> list[Any]:
    """Returns the floating and complex tensors in a structure."""
    return list(filter(_is_inexact, tf.nest.flatten(result, expand_composites=True)))


def weights_like(like: Any) -> Any:
    """Returns a tensor of varied numbers that depend on their places alone."""
    steps = np.arange(1, like.shape.num_elements() + 1).reshape(like.shape)
    weights = np.exp(1j * steps) if like.dtype.is_complex else np.cos(steps)
    return tf.constant(np.asarray(weights).astype(like.dtype.as_numpy_dtype))


def read_calls(path: Path) -> list[Call]:
    """Returns the calls of a file."""
    lines = path.read_text(encoding="utf-8").split("\n")
    text = "\n".join(line for line in lines if line.strip() and not line.startswith("#"))
    return [Call(part) for part in re.split(r"\n(?=\S)", text) if part]


# Of a larger array, this many elements are kept, and a digest of them all.
_MOST_ELEMENTS = 40


def _text(data: bytes) -> str:
    return data.decode("latin-1") if len(data) <= 200 else f"{len(data)}:{zlib.crc32(data):08x}"


def _summarize_array(array: Any, dtype: str) -> dict[str, Any]:
    summary: dict[str, Any] = {"dtype": dtype, "shape": list(array.shape)}
    flat = array.ravel()
    is_inexact = "float" in array.dtype.name or "complex" in array.dtype.name
    if is_inexact:
        flat = flat.astype(np.complex128 if "complex" in dtype else np.float64).view(np.float64)
    items = [_text(x) if isinstance(x, bytes) else x for x in flat.tolist()]
    if len(items) > _MOST_ELEMENTS:
        if is_inexact:
            weighted = np.nan_to_num(flat, posinf=0, neginf=0) * np.cos(np.arange(flat.size))
            digest = weighted.sum() / np.sqrt(flat.size)
        else:
            digest = zlib.crc32(repr(items).encode())
        places = np.linspace(0, len(items) - 1, _MOST_ELEMENTS).astype(int)
        items = [items[place] for place in places] + [digest]
    digits = 13 if dtype in ("float64", "complex128") else 7
    summary["values"] = [float(f"{x:.{digits}g}") for x in items] if is_inexact else items
    return summary


def summarize(value: Any) -> Any:
    """Returns a value as small JSON, which is the same in every correct implementation."""
    kinds = {cls.__name__ for cls in type(value).__mro__}
    if isinstance(value, (tf.Tensor, tf.Variable)):
        if value.dtype.name in ("resource", "variant"):
            return {"opaque": value.dtype.name}
        return _summarize_array(np.asarray(value.numpy()), value.dtype.name)
    if isinstance(value, (np.ndarray, np.generic)):
        return _summarize_array(np.asarray(value), value.dtype.name)
    if "RaggedTensor" in kinds:
        return {"ragged": summarize([value.flat_values, *value.nested_row_splits])}
    if "SparseTensor" in kinds:
        return {"sparse": summarize([value.indices, value.values, value.dense_shape])}
    if "IndexedSlices" in kinds:
        return {"slices": summarize([value.indices, value.values])}
    if kinds & {"Dataset", "DatasetV2"}:
        return {"dataset": summarize(list(value))}
    if isinstance(value, dict):
        return {"dict": [[str(key), summarize(value[key])] for key in sorted(value, key=str)]}
    if isinstance(value, (list, tuple)):
        return [summarize(item) for item in value]
    if isinstance(value, bytes):
        return {"bytes": _text(value)}
    if isinstance(value, complex):
        return [value.real, value.imag]
    if isinstance(value, (bool, int, float, str, type(None))):
        return value
    if kinds & {"DType", "TensorShape", "TypeSpec", "dtype", "type"}:
        return repr(value)
    raise NotImplementedError(f"A call cannot end with a {type(value)}. End it with its values.")


_TOLERANCES = {"float16": 1e-2, "bfloat16": 6e-2, "float64": 1e-9, "complex128": 1e-9}


def difference(want: Any, got: Any, flags: dict[str, str], skip_nan: bool = False) -> str | None:
    """Says how two summaries differ, if they do. With `skip_nan`, a wanted NaN matches all."""
    if isinstance(want, dict) and isinstance(got, dict) and "raises" in want:
        is_same = want["raises"] == got.get("raises")
    elif isinstance(want, dict) and isinstance(got, dict) and "values" in want:
        is_same = all(want[key] == got.get(key) for key in ("dtype", "shape"))
        if is_same and "shape" not in flags and want["values"] != got["values"]:
            is_same = _are_close(want, got, flags, skip_nan)
    elif isinstance(want, dict) and isinstance(got, dict) and want.keys() == got.keys():
        return difference(list(want.values()), list(got.values()), flags, skip_nan)
    elif isinstance(want, list) and isinstance(got, list) and len(want) == len(got):
        found = (difference(a, b, flags, skip_nan) for a, b in zip(want, got))
        return next(filter(None, found), None)
    elif isinstance(want, float) and isinstance(got, float):
        is_same = bool(np.isclose(want, got, 1e-5, 1e-7, equal_nan=True))
    else:
        is_same = want == got
    return None if is_same else f"upstream gives {want}\n       we give {got}"


def _are_close(want: Any, got: Any, flags: dict[str, str], skip_nan: bool) -> bool:
    is_inexact = isinstance(want["values"][0], float)
    if not is_inexact and "tolerance" not in flags:
        return False
    tolerance = float(flags.get("tolerance") or _TOLERANCES.get(want["dtype"], 1e-4))
    count = None if is_inexact else _MOST_ELEMENTS  # A checksum has no tolerance.
    wanted, found = (np.array(each["values"][:count], np.float64) for each in (want, got))
    relative = tolerance if is_inexact else 0
    is_close = np.isclose(found, wanted, relative, tolerance, equal_nan=True)
    return bool(np.all(is_close | (skip_nan & np.isnan(wanted))))
