import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, table_test

INVALID = tf.errors.InvalidArgumentError

test_subscripts = table_test(
    [
        Case(
            lambda x: x[1, ..., ::-2, tf.newaxis], lambda x: x[1, ..., ::-2, None], floats(2, 2, 5)
        ),
        Case(lambda x, i: x[i], lambda x, i: x[i], floats(3, 2), np.int32(-1)),
        Case(
            lambda x, i, j: x[:, i:j],
            lambda x, i, j: x[:, i:j],
            floats(2, 5),
            np.int16(1),
            np.int64(-1),
            static_shape=False,
        ),
        Case(
            lambda x, step: x[::step],
            lambda x, step: x[::step],
            floats(5),
            np.int32(-2),
            static_shape=False,
        ),
        Case(
            lambda x, mask: x[mask],
            lambda x, mask: x[mask],
            floats(3, 2),
            np.array([True, False, True]),
            static_shape=False,
        ),
        Case(lambda x: x[()], lambda x: x, floats(2)),
    ]
)


def random_key(random, shape):
    def bound(size):
        choices = [None, None, -(2**63), 2**63 - 1, *range(-size - 2, size + 3)]
        return choices[random.integers(len(choices))]

    items = []
    for size in shape:
        if size and random.random() < 0.3:
            items.append(int(random.integers(-size, size)))
        else:
            steps = [None, 1, 1, -1, 2, -3, 2**63 - 1, -(2**63) + 1]
            items.append(slice(bound(size), bound(size), steps[random.integers(len(steps))]))
    first, last = sorted(random.integers(len(items) + 1, size=2))
    items = items[:first] + ([..., *items[last:]] if random.random() < 0.5 else [])
    for _ in range(random.integers(3)):
        items.insert(random.integers(len(items) + 1), None)
    return tuple(items)


def with_tensors(item):
    if isinstance(item, slice):
        return slice(*map(with_tensors, (item.start, item.stop, item.step)))
    return tf.constant(item) if isinstance(item, int) else item


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.complex128, "S5"])
def test_random_subscripts_agree_with_numpy(dtype):
    random = np.random.default_rng(7)
    for _ in range(400):
        shape = random.integers(0 if random.random() < 0.1 else 1, 9, size=random.integers(5))
        array = np.arange(shape.prod()).reshape(shape).astype(dtype)
        key = random_key(random, shape.tolist())
        expected = np.asarray(array[key])
        for each in (key, tuple(map(with_tensors, key))):
            part = tf.constant(array)[each]
            assert part.shape == expected.shape, (shape, key)
            np.testing.assert_array_equal(np.asarray(part.numpy(), dtype), expected, str(key))


def test_random_assignments_agree_with_numpy():
    random = np.random.default_rng(8)
    array = np.zeros([4, 5, 6])
    variable = tf.Variable(array)
    for _ in range(200):
        key = random_key(random, array.shape)
        value = random.random([size if random.random() < 0.8 else 1 for size in array[key].shape])
        array[key] = value
        np.testing.assert_array_equal(variable[key].assign(value).numpy(), array, str(key))


def test_a_slice_does_not_see_later_writes():
    variable = tf.Variable(np.arange(2000.0))
    head = variable[:1000]
    variable[:1000].assign(variable[500:1500])
    np.testing.assert_array_equal(head, np.arange(1000))
    np.testing.assert_array_equal(variable[:1000], np.arange(500, 1500))


def test_a_failed_assignment_changes_nothing():
    variable = tf.Variable([1, 2, 3])
    with pytest.raises(INVALID, match="cannot be broadcast"):
        variable[:2].assign([7, 8, 9])
    assert variable.numpy().tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("error", "message", "key"),
    [
        (INVALID, "out of bounds", 2),
        (INVALID, "out of bounds", np.int64(-(2**40))),
        (INVALID, "indexes 3 axes", (0, 0, 0)),
        (INVALID, "one ellipsis", (..., ...)),
        (INVALID, "must not be zero", slice(None, None, 0)),
        (TypeError, "valid indices", 1.0),
        (TypeError, "valid indices", slice(0.5)),
        (TypeError, "valid indices", np.array([0, 1])),
        (TypeError, "valid indices", (slice(None), np.array([True, False]))),
        (ValueError, "scalar", True),
        (ValueError, "does not fit", np.array([True])),
    ],
)
def test_bad_subscripts(error, message, key):
    with pytest.raises(error, match=message):
        tf.zeros([2, 2])[key]
