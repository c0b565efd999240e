"""Common ops at about a million elements, each run eagerly beside upstream's."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ..contenders import UPSTREAM
from ..row import Mode, Steady, Work
from ..targets import Target, TimeAtMost

_Maker = Callable[[Any], Any]
_N = 1 << 20


def _floats(*shape: int, low: float = -2, dtype: str = "float32") -> _Maker:
    return lambda random: random.uniform(low, 2, shape).astype(dtype)


def _ints(high: int, *shape: int, dtype: str = "int32") -> _Maker:
    return lambda random: random.integers(0, high, shape).astype(dtype)


_MAKERS: dict[str, _Maker] = {
    "x": _floats(1024, 1024),
    "y": _floats(1024, 1024),
    "positive": _floats(1024, 1024, low=0.1),
    "row": _floats(1024),
    "line": _floats(_N),
    "waves": _floats(1024, 1024, dtype="complex64"),
    "maps": _floats(8, 64, 64, 32),
    "taps": _floats(3, 3, 32, 32),
    "pictures": _floats(4, 300, 300, 3, low=0),
    "pixels": _ints(256, 4, 300, 300, 3, dtype="uint8"),
    "mask": _ints(2, 1024, 1024, dtype="bool"),
    "ids": _ints(1000, _N),
    "places": _ints(1024, 1024),
    "sorted_places": lambda random: np.sort(_ints(256, 1024)(random)),
    "pairs": lambda random: np.argwhere(random.random((1024, 1024)) < 0.05),
    "blocks": lambda random: _floats(256, 64, 64)(random) + 32 * np.eye(64, dtype="float32"),
    "square": lambda random: np.cov(_floats(1024, 2048)(random)).astype("float32"),
    "words": lambda random: np.char.add(b"Word ", _ints(50000, _N)(random).astype("S")).astype("O"),
}

# Each takes `tf`, and then inputs by their names above.
_OPS: dict[str, Callable[..., Any]] = {
    "add": lambda tf, x, y: x + y,
    "add_broadcast": lambda tf, x, row: x + row,
    "multiply": lambda tf, x, y: x * y,
    "divide": lambda tf, x, positive: x / positive,
    "maximum": lambda tf, x, y: tf.maximum(x, y),
    "pow": lambda tf, positive, y: tf.pow(positive, y),
    "less": lambda tf, x, y: x < y,
    "where": lambda tf, mask, x, y: tf.where(mask, x, y),
    "clip": lambda tf, x: tf.clip_by_value(x, -1, 1),
    "cast": lambda tf, x: tf.cast(x, tf.int32),
    "floormod": lambda tf, ids: ids % 7,
    "exp": lambda tf, x: tf.exp(x),
    "log": lambda tf, positive: tf.math.log(positive),
    "sqrt": lambda tf, positive: tf.sqrt(positive),
    "sin": lambda tf, x: tf.sin(x),
    "tanh": lambda tf, x: tf.tanh(x),
    "sigmoid": lambda tf, x: tf.sigmoid(x),
    "erf": lambda tf, x: tf.math.erf(x),
    "atan2": lambda tf, x, y: tf.atan2(x, y),
    "lgamma": lambda tf, positive: tf.math.lgamma(positive),
    "digamma": lambda tf, positive: tf.math.digamma(positive),
    "complex_multiply": lambda tf, waves: waves * waves,
    "complex_abs": lambda tf, waves: tf.abs(waves),
    "relu": lambda tf, x: tf.nn.relu(x),
    "gelu": lambda tf, x: tf.nn.gelu(x),
    "softplus": lambda tf, x: tf.nn.softplus(x),
    "softmax": lambda tf, x: tf.nn.softmax(x),
    "cross_entropy": lambda tf, places, x: tf.nn.sparse_softmax_cross_entropy_with_logits(
        places, x
    ),
    "sum": lambda tf, positive: tf.reduce_sum(positive),
    "sum_rows": lambda tf, x: tf.reduce_sum(x, 1),
    "mean_columns": lambda tf, x: tf.reduce_mean(x, 0),
    "max_rows": lambda tf, x: tf.reduce_max(x, 1),
    "argmax": lambda tf, x: tf.argmax(x, 1),
    "variance": lambda tf, x: tf.math.reduce_variance(x, 1),
    "logsumexp": lambda tf, x: tf.reduce_logsumexp(x, 1),
    "cumsum": lambda tf, x: tf.cumsum(x, 1),
    "segment_sum": lambda tf, x, sorted_places: tf.math.segment_sum(x, sorted_places),
    "unsorted_segment_sum": lambda tf, x, places: tf.math.unsorted_segment_sum(x, places, 1024),
    "bincount": lambda tf, ids: tf.math.bincount(ids),
    "sort": lambda tf, x: tf.sort(x),
    "top_k": lambda tf, x: tf.math.top_k(x, 10).values,
    "unique": lambda tf, ids: tf.unique(ids).y,
    "searchsorted": lambda tf, sorted_places, ids: tf.searchsorted(sorted_places, ids),
    "transpose": lambda tf, x: tf.transpose(x),
    "transpose_channels": lambda tf, maps: tf.transpose(maps, [0, 3, 1, 2]),
    "concat": lambda tf, x, y: tf.concat([x, y], 1),
    "stack": lambda tf, x, y: tf.stack([x, y], -1),
    "split": lambda tf, x: tf.split(x, 4, 1)[1],
    "strided_slice": lambda tf, x: x[:, ::2],
    "reverse": lambda tf, x: tf.reverse(x, [1]),
    "pad": lambda tf, maps: tf.pad(maps, [[0, 0], [1, 1], [1, 1], [0, 0]]),
    "tile": lambda tf, row: tf.tile(row, [1024]),
    "one_hot": lambda tf, places: tf.one_hot(places, 1024),
    "gather_rows": lambda tf, x, places: tf.gather(x, places),
    "gather_elements": lambda tf, row, ids: tf.gather(row, ids),
    "gather_nd": lambda tf, x, pairs: tf.gather_nd(x, pairs),
    "scatter_nd": lambda tf, places, x: tf.scatter_nd(places[:, None], x, [1024, 1024]),
    "boolean_mask": lambda tf, x, mask: tf.boolean_mask(x, mask),
    "uniform": lambda tf: tf.random.stateless_uniform([_N], [1, 2]),
    "normal": lambda tf: tf.random.stateless_normal([_N], [1, 2]),
    "matmul": lambda tf, x, y: x @ y,
    "batch_matmul": lambda tf, blocks: blocks @ blocks,
    "matvec": lambda tf, x, row: tf.linalg.matvec(x, row),
    "einsum": lambda tf, blocks: tf.einsum("bij,bkj->bki", blocks, blocks),
    "cholesky": lambda tf, square: tf.linalg.cholesky(square),
    "inverse": lambda tf, blocks: tf.linalg.inv(blocks),
    "solve": lambda tf, square, x: tf.linalg.solve(square, x),
    "conv2d": lambda tf, maps, taps: tf.nn.conv2d(maps, taps, 1, "SAME"),
    "depthwise": lambda tf, maps, taps: tf.nn.depthwise_conv2d(
        maps, taps[..., :1], [1] * 4, "SAME"
    ),
    "max_pool": lambda tf, maps: tf.nn.max_pool(maps, 2, 2, "VALID"),
    "avg_pool": lambda tf, maps: tf.nn.avg_pool(maps, 3, 1, "SAME"),
    "fft": lambda tf, waves: tf.signal.fft(waves),
    "fft2d": lambda tf, waves: tf.signal.fft2d(waves),
    "rfft_long": lambda tf, line: tf.signal.rfft(line),
    "stft": lambda tf, line: tf.signal.stft(line, 400, 160),
    "resize": lambda tf, pixels: tf.image.resize(pixels, [224, 224]),
    "resize_antialias": lambda tf, pictures: tf.image.resize(pictures, [96, 96], antialias=True),
    "resize_nearest": lambda tf, pixels: tf.image.resize(pixels, [400, 400], "nearest"),
    "flip": lambda tf, pictures: tf.image.flip_left_right(pictures),
    "adjust_hue": lambda tf, pictures: tf.image.adjust_hue(pictures, 0.1),
    "adjust_contrast": lambda tf, pictures: tf.image.adjust_contrast(pictures, 1.5),
    "sparse_matmul": lambda tf, pairs, line, x: tf.sparse.sparse_dense_matmul(
        tf.SparseTensor(pairs, line[: len(pairs)], [1024, 1024]), x[:, :20]
    ),
    "ragged_sum": lambda tf, line: tf.reduce_sum(
        tf.RaggedTensor.from_row_lengths(line, tf.fill([1024], 1024)), 1
    ),
    "string_lower": lambda tf, words: tf.strings.lower(words),
    "string_split": lambda tf, words: tf.strings.split(words).values,
    "string_hash": lambda tf, words: tf.strings.to_hash_bucket_fast(words, 1000),
}
_HALF_PRECISION_OPS = [
    "add",
    "add_broadcast",
    "multiply",
    "exp",
    "tanh",
    "relu",
    "gelu",
    "softmax",
    "sum_rows",
    "mean_columns",
    "max_rows",
    "argmax",
    "cumsum",
    "transpose",
    "matmul",
    "conv2d",
    "depthwise",
    "max_pool",
]


def _inputs(op: Callable[..., Any]) -> list[Any]:
    names = op.__code__.co_varnames[1 : op.__code__.co_argcount]
    return [_MAKERS[name](np.random.default_rng(list(name.encode()))) for name in names]


def _row(name: str, dtype: str = "") -> Steady:
    op = _OPS[name]

    def tensorflow(tf: Any, mode: Mode, *arrays: Any) -> Work:
        tensors = (tf.cast(array, dtype) if dtype else tf.constant(array) for array in arrays)
        return functools.partial(op, tf), *tensors

    target: Target = TimeAtMost(2, row=f"sweep_{name}") if dtype else TimeAtMost(1.2, UPSTREAM)
    return Steady(
        name="_".join(filter(None, ["sweep", name, dtype])),
        title=f"{name} {dtype}".strip(),
        inputs=functools.partial(_inputs, op),
        code={"tensorflow": tensorflow},
        eager=True,
        peers=() if dtype else (UPSTREAM,),
        tolerance=1e-3,
        targets=[target],
    )


def _rows_of(name: str) -> list[Steady]:
    halves = ["float16", "bfloat16"] if name in _HALF_PRECISION_OPS else []
    return [_row(name, dtype) for dtype in ["", *halves]]


ROWS = tuple(row for name in _OPS for row in _rows_of(name))
