"""Connects the public functions to their ragged versions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.control_flow.sequences import map_fn
from tensorflow.python.debugging import assertions, printing, type_assertions
from tensorflow.python.framework import dispatch, dtypes
from tensorflow.python.image import resizing
from tensorflow.python.ops import (
    arithmetic_ops,
    bin_ops,
    embedding_ops,
    fill_ops,
    gather_ops,
    join_ops,
    mask_ops,
    matmul_ops,
    partition_ops,
    permute_ops,
    reduction_ops,
    repeat_ops,
    segment_ops,
    shape_ops,
    softmax_ops,
    statistics_ops,
)
from tensorflow.python.ragged import (
    dynamic_shape,
    elementwise,
    gathering,
    joining,
    products,
    reductions,
    reshaping,
    text,
)
from tensorflow.python.ragged.ragged_tensor import RaggedTensor
from tensorflow.python.random import dropout

Function = Callable[..., Any]


def _assert_type(tensor: Any, tf_type: Any, message: Any = None, name: Any = None) -> Any:
    return type_assertions.assert_type(tensor.flat_values, tf_type, message, name)


def _embedding_lookup(params: Any, ids: Any, max_norm: Any = None, name: Any = None) -> Any:
    tables = params if isinstance(params, (list, tuple)) else [params]
    if not any(isinstance(table, RaggedTensor) for table in tables):
        flat = embedding_ops.embedding_lookup(params, ids.flat_values, max_norm, name)
        return ids.with_flat_values(flat)
    if max_norm is not None:
        raise NotImplementedError("max_norm is not supported for a ragged table.")
    return gathering.gather(joining.concat(tables, 0), ids)


def _resize_images(
    images: Any, size: Any, method: str = resizing.ResizeMethod.BILINEAR, *args: Any, **kwargs: Any
) -> Any:
    def resize(image: Any) -> Any:
        dense = image.to_tensor() if isinstance(image, RaggedTensor) else image
        return resizing.resize(dense, size, method, *args, **kwargs)

    images.shape.assert_has_rank(4)
    is_nearest = method == resizing.ResizeMethod.NEAREST_NEIGHBOR
    return map_fn(resize, images, images.dtype if is_nearest else dtypes.float32)


def _reductions() -> dict[Function, Function]:
    by_segments: dict[Function, Function] = {
        reduction_ops.reduce_sum: segment_ops.unsorted_segment_sum,
        reduction_ops.reduce_prod: segment_ops.unsorted_segment_prod,
        reduction_ops.reduce_min: segment_ops.unsorted_segment_min,
        reduction_ops.reduce_max: segment_ops.unsorted_segment_max,
    }
    return {
        **{api: reductions.reduction(api, segments) for api, segments in by_segments.items()},
        **{api: reductions.segment_reduction(api) for api in by_segments.values()},
        reduction_ops.reduce_all: reductions.reduction(
            reduction_ops.reduce_all, reductions.segment_all
        ),
        reduction_ops.reduce_any: reductions.reduction(
            reduction_ops.reduce_any, reductions.segment_any
        ),
        reduction_ops.reduce_mean: reductions.reduce_mean,
        reduction_ops.cumsum: reductions.cumsum,
        segment_ops.unsorted_segment_mean: reductions.segment_mean,
        segment_ops.unsorted_segment_sqrt_n: reductions.segment_sqrt_n,
        statistics_ops.reduce_variance: reductions.reduce_variance,
        statistics_ops.reduce_std: reductions.reduce_std,
        softmax_ops.softmax: reductions.softmax,
        softmax_ops.log_softmax: reductions.log_softmax,
        bin_ops.bincount: reductions.bincount,
    }


def _elementwise() -> dict[Function, Function]:
    unary = [*dispatch.unary_elementwise_apis(), shape_ops.bitcast]
    binary = dispatch.binary_elementwise_apis()
    relations = ("equal", "none_equal", "near", "less", "less_equal", "greater", "greater_equal")
    checks = [getattr(assertions, f"assert_{relation}") for relation in relations]
    dropouts: list[Function] = [dropout.dropout, dropout.stateless_dropout]
    return {
        **{api: elementwise.on_flat_values(api) for api in unary},
        **{api: elementwise.on_broadcast_values(api) for api in binary},
        **{api: elementwise.on_broadcast_values(api, keeps_rows=False) for api in checks},
        **{api: elementwise.without_noise_shape(api) for api in dropouts},
        arithmetic_ops.add_n: elementwise.add_n,
        fill_ops.one_hot: elementwise.one_hot,
        mask_ops.where: elementwise.where,
        type_assertions.assert_type: _assert_type,
    }


_REARRANGEMENTS: dict[Function, Function] = {
    embedding_ops.embedding_lookup: _embedding_lookup,
    gather_ops.gather: gathering.gather,
    gather_ops.gather_nd: gathering.gather_nd,
    join_ops.concat: joining.concat,
    join_ops.split: reshaping.split,
    join_ops.stack: joining.stack,
    matmul_ops.matmul: products.matmul,
    partition_ops.dynamic_partition: gathering.dynamic_partition,
    permute_ops.reverse: reshaping.reverse,
    printing.string_format: text.string_format,
    repeat_ops.broadcast_to: dynamic_shape.broadcast_to,
    repeat_ops.tile: reshaping.tile,
    resizing.resize: _resize_images,
    shape_ops.expand_dims: reshaping.expand_dims,
    shape_ops.rank: reshaping.rank,
    shape_ops.reshape: dynamic_shape.reshape,
    shape_ops.shape: dynamic_shape.shape,
    shape_ops.size: reshaping.size,
    shape_ops.squeeze: reshaping.squeeze,
}

_OF_RAGGED_SHAPES: dict[Function, Function] = {
    fill_ops.fill: dynamic_shape.fill,
    fill_ops.ones: dynamic_shape.ones,
    fill_ops.zeros: dynamic_shape.zeros,
    repeat_ops.broadcast_to: dynamic_shape.broadcast_to,
    shape_ops.broadcast_dynamic_shape: dynamic_shape.broadcast_dynamic_shape,
    shape_ops.reshape: dynamic_shape.reshape,
}


def register_all() -> None:
    """Runs once, when the first ragged tensor is made."""
    for api, handler in {**_elementwise(), **_reductions(), **_REARRANGEMENTS}.items():
        dispatch.register(api, RaggedTensor, handler)
    for api, handler in _OF_RAGGED_SHAPES.items():
        dispatch.register(api, dynamic_shape.DynamicRaggedShape, handler)
