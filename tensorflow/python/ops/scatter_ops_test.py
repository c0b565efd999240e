import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.testing.op_table import Case, floats, table_test

INVALID = tf.errors.InvalidArgumentError
PLACES = np.int32([[1, 2], [0, 0], [1, 2]])


def combining(function):
    """A reference that applies the updates one at a time."""

    def reference(tensor, indices, updates):
        tensor = tensor.copy()
        for place, update in zip(indices, updates):
            tensor[tuple(place)] = function(tensor[tuple(place)], update)
        return tensor

    return reference


def overwrite(old, new):
    return new


test_tensors = table_test(
    [
        *(
            Case(function, combining(reference), floats(2, 3, 2), PLACES, floats(3, 2))
            for function, reference in [
                (tf.tensor_scatter_nd_update, overwrite),
                (tf.tensor_scatter_nd_add, np.add),
                (tf.tensor_scatter_nd_sub, np.subtract),
                (tf.tensor_scatter_nd_min, np.minimum),
                (tf.tensor_scatter_nd_max, np.maximum),
            ]
        ),
        Case(
            tf.tensor_scatter_nd_update,
            lambda x, *_: x,
            floats(2),
            np.zeros([0, 1], np.int64),
            floats(0),
        ),
        Case(
            tf.scatter_nd,
            lambda i, updates, shape: combining(np.add)(np.zeros(shape, updates.dtype), i, updates),
            PLACES,
            floats(3),
            np.int32([2, 3]),
            dtype=tf.float32,
            static_shape=False,
        ),
        Case(
            lambda i: tf.scatter_nd(i, [True, True], [2]),
            np.array([False, True]),
            np.int32([[1], [1]]),
        ),
        Case(
            lambda x, updates: tf.tensor_scatter_nd_add(x, [[-1], [1]], updates, "IGNORE"),
            lambda x, updates: combining(np.add)(x, [[1]], updates[1:]),
            floats(2),
            floats(2),
        ),
    ]
)

COMBINERS = {
    "Update": overwrite,
    "Add": np.add,
    "Sub": np.subtract,
    "Min": np.minimum,
    "Max": np.maximum,
}


@pytest.mark.parametrize("dtype", [np.float16, np.float64, np.int32])
@pytest.mark.parametrize(
    ("name", "function"), [*COMBINERS.items(), ("Mul", np.multiply), ("Div", np.divide)]
)
def test_rows_of_variables(name, function, dtype):
    array = np.array([[24, 48], [5, 6], [7, 8]], dtype)
    variable = tf.Variable(array)
    for rows, updates in ([0, 2, 0], [[2, 3], [9, 1], [4, 2]]), ([1, 1], 2):
        getattr(raw, "ResourceScatter" + name)(variable.handle, rows, np.array(updates, dtype))
        each = np.broadcast_to(np.array(updates, dtype), [len(rows), 2])
        array = combining(function)(array, np.c_[rows], each)
        np.testing.assert_array_equal(variable.numpy(), array)


@pytest.mark.parametrize(("name", "function"), COMBINERS.items())
def test_coordinates_of_variables(name, function):
    array = np.arange(6).reshape(2, 3)
    variable = tf.Variable(array, shape=tf.TensorShape(None))
    for places, updates in (PLACES, [9, -1, 2]), ([1], [[7, 0, 7]]):
        getattr(raw, "ResourceScatterNd" + name)(variable.handle, places, np.int64(updates))
        array = combining(function)(array, np.c_[places], updates)
        np.testing.assert_array_equal(variable.numpy(), array)


@pytest.mark.parametrize("shape", [(7, 5), (7, 20), (9000, 1)])
def test_large_sums_keep_the_order_of_the_updates(shape):
    random = np.random.default_rng(0)
    rows, updates = (
        random.integers(shape[0], size=40_000),
        random.random([40_000, shape[1]], np.float32),
    )
    expected = np.zeros(shape, np.float32)
    np.add.at(expected, rows, updates)
    np.testing.assert_array_equal(tf.scatter_nd(rows[:, None], updates, shape), expected)


def test_extremes_keep_nan():
    assert np.isnan(tf.tensor_scatter_nd_max([1.0], [[0], [0]], [np.nan, 2.0])[0])


@pytest.mark.parametrize("declared", [[2], tf.TensorShape(None)])
@pytest.mark.parametrize(
    ("message", "op", "indices", "updates"),
    [
        ("is not in", "ResourceScatterAdd", [0, 2], [1, 1]),
        ("must have shape", "ResourceScatterUpdate", [0, 1], [1]),
        ("division by zero", "ResourceScatterDiv", [0, 1], [2, 0]),
        ("dtype", "ResourceScatterUpdate", [0], [1.0]),
        ("does not index", "ResourceScatterNdUpdate", [[0], [-1]], [1, 1]),
        ("more coordinates", "ResourceScatterNdAdd", [[0, 0]], [1]),
    ],
)
def test_a_failed_update_changes_nothing(declared, message, op, indices, updates):
    variable = tf.Variable([4, 6], shape=declared)
    with pytest.raises(INVALID, match=message):
        getattr(raw, op)(variable.handle, indices, updates)
    assert variable.numpy().tolist() == [4, 6]


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (INVALID, "does not index", lambda: tf.scatter_nd([[2]], [1], [2])),
        (INVALID, "does not index", lambda: tf.scatter_nd([[0]], [1], [0])),
        (INVALID, "negative", lambda: tf.scatter_nd([[0]], [1], [-2])),
        (INVALID, "must have shape", lambda: tf.tensor_scatter_nd_add([1, 2], [[0]], [1, 2])),
        (INVALID, "rank 1 or more", lambda: tf.tensor_scatter_nd_update([1, 2], 0, 1)),
    ],
)
def test_bad_input(error, message, call):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("dtype", [tf.float16, tf.bfloat16])
def test_many_updates_of_one_place_in_half_precision(dtype):
    sums = tf.scatter_nd(tf.zeros([4096, 1], tf.int32), tf.ones([4096], dtype), [2])
    assert (sums.dtype, sums.numpy().tolist()) == (dtype, [4096, 0])
