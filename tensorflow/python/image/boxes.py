"""Bounding boxes, each [y1, x1, y2, x2]: drawing, sampling and non-maximum suppression."""

from __future__ import annotations

import math
from typing import Any

from tensorflow.python.control_flow.sequences import map_fn
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.shape_ops import shape
from tensorflow.python.random.seeds import check_unseeded, seed_attributes


def _floats(*values: TensorLike) -> list[Tensor]:
    return [convert_to_tensor(value, dtype_hint=dtypes.float32) for value in values]


def draw_bounding_boxes(
    images: TensorLike, boxes: TensorLike, colors: Any, name: str | None = None
) -> Tensor:
    """Outlines each image's boxes, given in fractions of its size, with `colors` in turn."""
    palette = raw.Fill([0, 0], 0.0) if colors is None else colors
    return raw.DrawBoundingBoxesV2(*_floats(images), boxes, palette, name=name)


def non_max_suppression(
    boxes: TensorLike,
    scores: TensorLike,
    max_output_size: TensorLike,
    iou_threshold: TensorLike = 0.5,
    score_threshold: TensorLike = -math.inf,
    name: str | None = None,
) -> Tensor:
    """Returns the indices of the best boxes, without those that overlap a better one too much."""
    thresholds = _floats(iou_threshold, score_threshold)
    return raw.NonMaxSuppressionV3(*_floats(boxes, scores), max_output_size, *thresholds, name=name)


def non_max_suppression_with_scores(
    boxes: TensorLike,
    scores: TensorLike,
    max_output_size: TensorLike,
    iou_threshold: TensorLike = 0.5,
    score_threshold: TensorLike = -math.inf,
    soft_nms_sigma: TensorLike = 0.0,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Also returns the scores. With `soft_nms_sigma`, overlaps lower scores instead."""
    settings = max_output_size, iou_threshold, score_threshold, soft_nms_sigma
    indices, kept_scores, _ = raw.NonMaxSuppressionV5(*_floats(boxes, scores), *settings, name=name)
    return indices, kept_scores


def non_max_suppression_overlaps(
    overlaps: TensorLike,
    scores: TensorLike,
    max_output_size: TensorLike,
    overlap_threshold: TensorLike = 0.5,
    score_threshold: TensorLike = -math.inf,
    name: str | None = None,
) -> Tensor:
    """As `non_max_suppression`, from the matrix of how much each two boxes overlap."""
    settings = max_output_size, overlap_threshold, score_threshold
    return raw.NonMaxSuppressionWithOverlaps(overlaps, scores, *settings, name=name)


def non_max_suppression_padded(
    boxes: TensorLike,
    scores: TensorLike,
    max_output_size: TensorLike,
    iou_threshold: TensorLike = 0.5,
    score_threshold: TensorLike = -math.inf,
    pad_to_max_output_size: bool = False,
    name: str | None = None,
    sorted_input: bool = False,
    canonicalized_coordinates: bool = False,
    tile_size: int = 512,
) -> tuple[Tensor, Tensor]:
    """As `non_max_suppression` over any batch axes. Returns the indices and their number.

    A batch needs `pad_to_max_output_size`. With `sorted_input` the boxes rank in their given order.
    `canonicalized_coordinates` and `tile_size` are hints for speed that this kernel does not need.
    """
    boxes, scores = (raw.Cast(x, dtypes.float32) for x in (boxes, scores))
    is_batch = boxes.ndim is None or boxes.ndim > 2
    if boxes.ndim and is_batch and not pad_to_max_output_size:
        raise ValueError("'pad_to_max_output_size' must be True for batched input.")
    threshold, least_score = (raw.Cast(x, dtypes.float32) for x in (iou_threshold, score_threshold))
    # Here a box that overlaps by just the threshold is removed too.
    threshold *= 1 - 2.0**-23
    count = shape(scores)[-1]
    if sorted_input:
        ranks = raw.Cast(raw.Range(count, 0, -1), dtypes.float32)
        scores, least_score = raw.SelectV2(scores > least_score, ranks, 0), 0.0

    def suppress(pair: Any) -> tuple[Tensor, Tensor]:
        settings = max_output_size, threshold, least_score, pad_to_max_output_size
        return tuple(raw.NonMaxSuppressionV4(*pair, *settings, name=name))

    if not is_batch or not pad_to_max_output_size:
        return suppress((boxes, scores))
    batch = shape(scores)[:-1]
    size = raw.Prod(batch, 0)
    rows = raw.Reshape(boxes, [size, count, 4]), raw.Reshape(scores, [size, count])
    indices, counts = map_fn(suppress, rows, fn_output_signature=(dtypes.int32, dtypes.int32))
    whole = raw.ConcatV2([batch, [max_output_size]], 0)
    return raw.Reshape(indices, whole), raw.Reshape(counts, batch)


def combined_non_max_suppression(
    boxes: TensorLike,
    scores: TensorLike,
    max_output_size_per_class: TensorLike,
    max_total_size: TensorLike,
    iou_threshold: TensorLike = 0.5,
    score_threshold: TensorLike = -math.inf,
    pad_per_class: bool = False,
    clip_boxes: bool = True,
    name: str | None = None,
) -> Any:
    """Suppresses within each class of each image, and keeps the best over all classes.

    Returns their boxes, scores and classes, padded with zeros, and their number.
    """
    limits = max_output_size_per_class, max_total_size, iou_threshold, score_threshold
    return raw.CombinedNonMaxSuppression(
        boxes, scores, *limits, pad_per_class, clip_boxes, name=name
    )


def generate_bounding_box_proposals(
    scores: TensorLike,
    bbox_deltas: TensorLike,
    image_info: TensorLike,
    anchors: TensorLike,
    nms_threshold: TensorLike = 0.7,
    pre_nms_topn: TensorLike = 6000,
    min_size: TensorLike = 16,
    post_nms_topn: int = 300,
    name: str | None = None,
) -> Any:
    """Applies a region proposal network's deltas to its anchors, and returns the best boxes."""
    limits = nms_threshold, pre_nms_topn, min_size, post_nms_topn
    return raw.GenerateBoundingBoxProposals(
        scores, bbox_deltas, image_info, anchors, *limits, name=name
    )


def sample_distorted_bounding_box(
    image_size: TensorLike,
    bounding_boxes: TensorLike,
    seed: int = 0,
    min_object_covered: TensorLike = 0.1,
    aspect_ratio_range: Any = None,
    area_range: Any = None,
    max_attempts: int | None = None,
    use_image_if_no_bounding_boxes: bool | None = None,
    name: str | None = None,
) -> Any:
    """Draws a crop that covers enough of one of the boxes.

    Returns `begin` and `size` for `tf.slice`, and the crop as a box.
    """
    if not seed:
        check_unseeded("sample_distorted_bounding_box")
    seeds = {"seed": 0, "seed2": 0} | (seed_attributes(seed) if seed else {})
    demands = aspect_ratio_range, area_range, max_attempts, use_image_if_no_bounding_boxes
    inputs = image_size, bounding_boxes, min_object_covered
    return raw.SampleDistortedBoundingBoxV2(*inputs, *seeds.values(), *demands, name=name)


def stateless_sample_distorted_bounding_box(
    image_size: TensorLike,
    bounding_boxes: TensorLike,
    seed: TensorLike,
    min_object_covered: TensorLike = 0.1,
    aspect_ratio_range: Any = None,
    area_range: Any = None,
    max_attempts: int | None = None,
    use_image_if_no_bounding_boxes: bool | None = None,
    name: str | None = None,
) -> Any:
    """As `sample_distorted_bounding_box`, with a crop that depends on `seed` alone."""
    demands = aspect_ratio_range, area_range, max_attempts, use_image_if_no_bounding_boxes
    inputs = image_size, bounding_boxes, min_object_covered, seed
    return raw.StatelessSampleDistortedBoundingBox(*inputs, *demands, name=name)
