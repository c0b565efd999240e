import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, ints, table_test

LARGEST = np.finfo(np.float32).max
# The reference of each kind of reduction, and its result for an empty unsorted segment.
KINDS = {
    "sum": (np.sum, 0),
    "mean": (np.mean, 0),
    "prod": (np.prod, 1),
    "max": (np.max, -LARGEST),
    "min": (np.min, LARGEST),
    "sqrt_n": (lambda rows, axis: rows.sum(axis) / np.sqrt(len(rows)), 0),
}
SORTED_KINDS = list(KINDS)[:5]


def reduce_segments(kind, data, ids, count, empty):
    result = np.full((count, *data.shape[ids.ndim :]), empty, data.dtype)
    for segment in np.unique(ids[ids >= 0]):
        result[segment] = KINDS[kind][0](data[ids == segment], 0)
    return result


def unsorted(kind, data, ids, count, **settings):
    return Case(
        getattr(tf.math, f"unsorted_segment_{kind}"),
        lambda *inputs: reduce_segments(kind, *inputs, KINDS[kind][1]),
        data,
        np.array(ids, np.int32),
        count,
        name=f"{data.dtype}{list(data.shape)}",
        **settings,
    )


def in_order(kind, data, ids):
    return Case(
        getattr(tf.math, f"segment_{kind}"),
        lambda data, ids: reduce_segments(kind, data, ids, ids.max(initial=-1) + 1, kind == "prod"),
        data,
        np.array(ids, np.int64),
        static_shape=False,
        name=f"{data.dtype}{list(data.shape)}",
    )


test_unsorted = table_test(
    [
        case
        for kind in KINDS
        for case in (
            unsorted(kind, floats(5), [2, 0, 1, 2, 0], 3),
            unsorted(kind, floats(5, 3), [1, -1, 0, 1, 1], 2),
            unsorted(kind, floats(2, 2, 3), [[1, 0], [-4, 1]], 2),
            unsorted(kind, floats(3), 0, 1),
            unsorted(kind, floats(2), [2, 2], 4, gradients=0),
            unsorted(kind, floats(0, 2), [], 2, gradients=0),
            unsorted(kind, floats(2, 2), [-1, -1], 0),
            unsorted(kind, floats(200, 600), ints(200, low=0, high=70), 70, gradients=0),
            unsorted(
                kind, np.array([1, np.nan, 2, -np.inf], np.float32), [0, 0, 0, 1], 2, gradients=0
            ),
        )
    ]
    + [
        unsorted("sum", ints(4, 2, dtype=np.int8), [0, 2, 2, 0], 3),
        unsorted("sum", floats(3, 2, dtype=np.complex64), [1, 0, 1], 2),
        unsorted("prod", floats(3, 2, dtype=np.complex64), [1, 0, 1], 2),
        unsorted("prod", np.array([0, 2, 3, 0, 0, 5.0]), [0, 0, 0, 1, 1, 1], 2, gradients=1),
        unsorted("mean", np.full(70000, 3, np.float16), [0] * 70000, 1, gradients=0),
        Case(tf.math.unsorted_segment_max, [-65504, 1], np.float16([1]), [1], 2, gradients=0),
        Case(tf.math.unsorted_segment_min, [255, 1], np.uint8([1]), [1], 2),
        Case(tf.math.unsorted_segment_mean, [1.5, 0], np.int32([1, 2]), [0, 0], 2),
    ]
)

test_sorted = table_test(
    [
        in_order(kind, data, [0, 0, 2, 2, 2, 3][: len(data)])
        for kind in SORTED_KINDS
        for data in (floats(6), floats(6, 2, 2), ints(6, 2), floats(0, 2))
    ]
)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (tf.math.unsorted_segment_sum, ([0, 2], 2), "element 1 of segment_ids is 2"),
        (tf.math.unsorted_segment_sum, ([0, 0], 0), "element 0 of segment_ids is 0"),
        (tf.math.unsorted_segment_sum, ([0, 1, 1], 2), "must begin with"),
        (tf.math.unsorted_segment_max, ([0, 1], -1), "must not be negative"),
        (tf.math.unsorted_segment_max, ([0, 1], [2]), "num_segments"),
        (tf.math.segment_sum, ([1, 0],), "must be sorted"),
        (tf.math.segment_sum, ([-1, 0],), "not negative"),
        (tf.math.segment_mean, ([[0, 1]],), "segment_ids"),
        (tf.math.segment_max, ([0, 2**63 - 1],), "SegmentMax"),
    ],
)
def test_bad_segments(function, arguments, message):
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        function([1.0, 2.0], *arguments)
