"""The kinds of summary that TensorBoard shows, in the layouts that its plugins read.

Each goes to the default writer under the tag `name`, at `step` or else at the default step, and
returns whether it was written. A `description` is in Markdown.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import tensorflow as tf
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.summary import state
from tensorflow.python.summary.writing import plugin_metadata, summary_scope, write

# The audio plugin's own metadata, serialized: its field 2, the encoding, is 11, for WAV.
_WAV_AUDIO = b"\x10\x0b"


def _summarize(
    name: str,
    plugin: str,
    make: Callable[[], Tensor],
    step: Any,
    description: str | None,
    content: bytes = b"",
) -> Tensor:
    if state.current.writer is None:
        return tf.constant(False)
    with summary_scope(name, plugin) as (tag, _):
        return write(tag, make, step, plugin_metadata(plugin, content, description))


def scalar(name: str, data: TensorLike, step: Any = None, description: str | None = None) -> Tensor:
    """Writes a real number, as a point on a curve."""
    value = convert_to_tensor(data)
    if value.ndim not in (0, None):
        raise ValueError(f"The summary {name!r} needs a scalar, but got shape {value.shape}.")
    return _summarize(
        name, "scalars", lambda: raw.EnsureShape(tf.cast(value, tf.float32), []), step, description
    )


def text(name: str, data: TensorLike, step: Any = None, description: str | None = None) -> Tensor:
    """Writes strings of Markdown. A vector or a matrix is shown as a table."""
    value = convert_to_tensor(data)
    if value.dtype != dtypes.string:
        raise TypeError(f"The summary {name!r} needs strings, but got {value.dtype.name}.")
    return _summarize(name, "text", lambda: value, step, description)


def _count_in_buckets(data: TensorLike, count: Any) -> Tensor:
    """Rows of (left edge, right edge, count). Values that are all equal go in the last bucket."""
    values = tf.reshape(tf.cast(data, tf.float64), [-1])
    is_finite = tf.math.is_finite(values)
    is_empty = ~tf.reduce_any(is_finite)
    zero = tf.zeros([], tf.float64)
    low = tf.where(is_empty, zero, tf.reduce_min(tf.where(is_finite, values, float("inf"))))
    high = tf.where(is_empty, zero, tf.reduce_max(tf.where(is_finite, values, -float("inf"))))
    count = tf.maximum(tf.cast(count, tf.int32), 0)
    size = tf.cast(count, tf.float64)
    width = (high - low) / tf.maximum(size, 1)
    places = tf.where(width > 0, tf.minimum(tf.floor((values - low) / width), size - 1), size - 1)
    buckets = tf.cast(tf.where(is_finite, places, -1), tf.int32)
    counts = tf.math.unsorted_segment_sum(tf.ones_like(values), buckets, count)
    edges = tf.concat([low + width * tf.range(size), [high]], 0)
    return tf.stack([edges[:-1], edges[1:], counts], 1)


def histogram(
    name: str,
    data: TensorLike,
    step: Any = None,
    buckets: Any = None,
    description: str | None = None,
) -> Tensor:
    """Writes how the finite values of `data` fall into `buckets` of one width, 30 by default."""
    count = 30 if buckets is None else buckets
    return _summarize(name, "histograms", lambda: _count_in_buckets(data, count), step, description)


def _first_items(data: TensorLike, rank: int, max_outputs: Any) -> Tensor:
    tensor = convert_to_tensor(data)
    tensor.shape.assert_has_rank(rank)
    tf.debugging.assert_non_negative(max_outputs, "max_outputs must not be negative.")
    return raw.EnsureShape(tensor, [None] * rank)[:max_outputs]


def image(
    name: str,
    data: TensorLike,
    step: Any = None,
    max_outputs: Any = 3,
    description: str | None = None,
) -> Tensor:
    """Writes the first `max_outputs` of a batch of shape [count, height, width, channels], as PNG.

    There are 1 to 4 channels. Floats are clipped to the range from 0 to 1.
    """

    def encode() -> Tensor:
        pixels = tf.image.convert_image_dtype(_first_items(data, 4, max_outputs), tf.uint8, True)
        size = tf.shape(pixels)
        return tf.concat([raw.AsString([size[2], size[1]]), raw.EncodePng(pixels)], 0)

    return _summarize(name, "images", encode, step, description)


def audio(
    name: str,
    data: TensorLike,
    sample_rate: Any,
    step: Any = None,
    max_outputs: Any = 3,
    encoding: str | None = None,
    description: str | None = None,
) -> Tensor:
    """Writes the first `max_outputs` of a batch of shape [count, frames, channels], as WAV.

    The samples are from -1 to 1.
    """
    if encoding not in (None, "wav"):
        raise ValueError(f"The only encoding is 'wav', but got {encoding!r}.")

    def encode() -> Tensor:
        clips = _first_items(data, 3, max_outputs)
        files = tf.map_fn(
            lambda clip: raw.EncodeWav(clip, sample_rate), clips, fn_output_signature=tf.string
        )
        files = tf.reshape(files, [-1])
        # The second column is for labels.
        return tf.stack([files, tf.fill(tf.shape(files), "")], 1)

    return _summarize(name, "audio", encode, step, description, _WAV_AUDIO)
