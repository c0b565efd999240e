"""The tensor list and optional ops."""

import functools

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.testing.op_table import Case, floats, table_test
from tensorflow.python.testing.recorded import recorded_test


def listed(x):
    return raw.TensorListFromTensor(x, -1)


def stacked(handle, dtype=tf.float32, shape=-1):
    return raw.TensorListStack(handle, shape, element_dtype=dtype)


def empty(dtype=tf.float32, shape=-1, limit=-1):
    return raw.EmptyTensorList(shape, limit, element_dtype=dtype)


def item(handle, index, dtype=tf.float32):
    return raw.TensorListGetItem(handle, index, -1, element_dtype=dtype)


def rotate(x):
    rest, last = raw.TensorListPopBack(listed(x), -1, element_dtype=x.dtype)
    return stacked(raw.TensorListPushBack(rest, last * item(rest, 0, x.dtype)), x.dtype)


def write_past_the_end(x, y):
    handle = raw.TensorListSetItem(listed(x), 4, y, resize_if_index_out_of_bounds=True)
    return stacked(raw.TensorListSetItem(handle, 0, y * y), x.dtype)


def scatter_into(x, y):
    return stacked(raw.TensorListScatterIntoExistingList(listed(x), y, [3, 1, 3]), x.dtype)


def rejoin(x):
    pieces = raw.TensorListSplit(x, -1, np.array([1, 0, 3]))
    pieces = raw.TensorListPushBack(pieces, item(pieces, 2, x.dtype))
    return raw.TensorListConcatV2(pieces, -1, np.zeros(0, np.int64), element_dtype=x.dtype)[0]


def through_optional(x, y):
    parts = raw.OptionalGetValue(
        raw.OptionalFromValue([x, y]), output_types=[x.dtype] * 2, output_shapes=[None] * 2
    )
    return parts[0] * parts[0]


def nested(x):
    outer = raw.TensorListPushBack(empty(tf.variant), listed(x))
    return stacked(item(outer, 0, tf.variant), x.dtype) * item(
        item(outer, 0, tf.variant), 1, x.dtype
    )


# Tracing does not follow the length of a list.
ListCase = functools.partial(Case, static_shape=False)

test_ops = table_test(
    [
        ListCase(rotate, lambda x: np.stack([x[0], x[1], x[2] * x[0]]), floats(3, 2)),
        ListCase(
            write_past_the_end,
            lambda x, y: np.stack([y * y, x[1], x[2], 0 * y, y]),
            floats(3, 2),
            floats(2),
        ),
        ListCase(
            lambda x: raw.TensorListGather(listed(x), [2, 0, 2], -1, element_dtype=x.dtype),
            lambda x: x[[2, 0, 2]],
            floats(4, 2),
        ),
        ListCase(
            lambda x: stacked(raw.TensorListScatterV2(x, [2, 0, 2], -1, 4), x.dtype),
            lambda x: np.stack([x[1], 0 * x[0], x[2], 0 * x[0]]),
            floats(3, 2),
        ),
        ListCase(
            scatter_into, lambda x, y: np.stack([x[0], y[1], x[2], y[2]]), floats(3), floats(3)
        ),
        ListCase(
            lambda x: stacked(raw.TensorListResize(listed(x), 2), x.dtype),
            lambda x: x[:2],
            floats(11, 2),
        ),
        ListCase(
            lambda x: stacked(raw.AddN([listed(x), raw.ZerosLike(listed(x)), listed(x)]), x.dtype),
            lambda x: 2 * x,
            floats(9, 2),
        ),
        ListCase(rejoin, lambda x: np.concatenate([x, x[1:]]), floats(4, 2)),
        ListCase(through_optional, lambda x, y: x * x, floats(2), floats(3)),
        ListCase(nested, lambda x: x * x[1], floats(3, 2)),
    ]
)


def test_old_versions_stay_as_they_were():
    generator = np.random.default_rng(0)
    versions = [(empty(tf.int32, []), [])]
    for value in range(1, 400):
        handle, model = versions[generator.integers(max(0, value - 5), value)]
        index = int(generator.integers(600 if value % 5 else 4)) + (0 if value % 5 else len(model))
        if value % 3:
            handle = raw.TensorListSetItem(handle, index, value, resize_if_index_out_of_bounds=True)
            model = model + [0] * (index + 1 - len(model))
            model[index] = value
        else:
            index = max(len(model) - 1, 0) if value % 2 else index
            handle, model = raw.TensorListResize(handle, index), (model + [0] * index)[:index]
        versions.append((handle, model))
    for handle, model in versions:
        assert raw.TensorListLength(handle).numpy() == len(model)
        assert stacked(handle, tf.int32).numpy().tolist() == model


def test_a_huge_list_costs_only_what_is_set():
    handle = raw.TensorListReserve([2], 2**31 - 1, element_dtype=tf.float32)
    handle = raw.TensorListSetItem(handle, 2**31 - 2, [1.0, 2.0])
    assert item(raw.AddN([handle, handle]), 2**31 - 2).numpy().tolist() == [2, 4]
    assert item(handle, 5).numpy().tolist() == [0, 0]


def test_tracing_knows_the_elements():
    def read():
        handle = raw.TensorListPushBack(empty(shape=[-1, 3]), tf.ones([2, 3]))
        assert item(raw.ZerosLike(handle), 0).shape.as_list() == [None, 3]
        return raw.TensorListElementShape(handle, shape_type=tf.int32)

    assert tf.function(read, autograph=False)().numpy().tolist() == [-1, 3]


def _nest_without_end():
    handle = empty(tf.variant)
    while True:
        handle = raw.TensorListPushBack(empty(tf.variant), handle)


@pytest.mark.parametrize(
    "misuse, message",
    [
        (lambda: raw.TensorListPopBack(empty(), -1, element_dtype=tf.float32), "empty"),
        (lambda: item(listed([1.0]), -1), "no element -1"),
        (lambda: item(listed([1]), 0), "cannot be used with dtype"),
        (lambda: item(raw.OptionalNone(), 0), "tensor list"),
        (lambda: raw.TensorListPushBack(empty(shape=[2]), 1.0), "does not fit"),
        (lambda: raw.TensorListPushBack(empty(limit=0), 1.0), "from 0 to 0"),
        (lambda: raw.TensorListReserve(-1, -2, element_dtype=tf.float32), "not -2"),
        (lambda: empty(shape=[-2]), "element_shape"),
        (lambda: stacked(empty()), "fully defined"),
        (lambda: stacked(raw.TensorListPushBack(listed([1.0]), [1.0])), "must all have shape"),
        (lambda: listed(1.0), "tensor"),
        (lambda: raw.TensorListScatterV2([1.0], [-1], -1, -1), "no element -1"),
        (lambda: raw.TensorListSplit([1.0], -1, np.array([2])), "add up to 2"),
        (lambda: raw.AddN([listed([1.0]), empty()]), "cannot add"),
        (lambda: raw.AddN([empty(), raw.OptionalNone()]), "cannot add"),
        (
            lambda: raw.OptionalGetValue(
                raw.OptionalNone(), output_types=[tf.int32], output_shapes=[[]]
            ),
            "no value",
        ),
        (_nest_without_end, "nest at most"),
    ],
)
def test_misuse(misuse, message):
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        misuse()


test_ops_of_saved_graphs = recorded_test(__file__, "saved_graphs")
