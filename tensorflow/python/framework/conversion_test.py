import collections
import enum

import ml_dtypes
import numpy as np
import pytest

import tensorflow as tf

NUMERIC = [
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float16",
    "float32",
    "float64",
]


@pytest.mark.parametrize(
    ("value", "dtype", "shape"),
    [
        (1, tf.int32, ()),
        (2**31, tf.int64, ()),
        ([1, 2**40], tf.int64, (2,)),
        ([1, 2.5], tf.float32, (2,)),
        (1j, tf.complex128, ()),
        (True, tf.bool, ()),
        ([], tf.float32, (0,)),
        ([[]], tf.float32, (1, 0)),
        (["a", b"b"], tf.string, (2,)),
        (np.float64(1), tf.float64, ()),
        ([np.float64(1), 2.0], tf.float64, (2,)),
        ([np.int64(1), 2], tf.int32, (2,)),
        ([np.zeros(2, "f"), [1, 2]], tf.float32, (2, 2)),
        (range(3), tf.int32, (3,)),
        (collections.deque([1.5]), tf.float32, (1,)),
        (collections.namedtuple("Pair", "a b")(1, 2), tf.int32, (2,)),
        (enum.IntEnum("Level", "LOW").LOW, tf.int32, ()),
        (tf.TensorShape([2, 3]), tf.int32, (2,)),
        (tf.TensorShape([]), tf.int32, (0,)),
    ],
)
def test_data_gets_tensorflows_dtype(value, dtype, shape):
    tensor = tf.constant(value)
    assert (tensor.dtype, tensor.shape) == (dtype, shape)
    if dtype != tf.string:
        np.testing.assert_array_equal(tensor, list(value) if shape else value)


def recursive_list():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("value", "dtype", "error", "message"),
    [
        (None, None, ValueError, "unsupported type"),
        ({1}, None, ValueError, "unsupported type"),
        ({"a": 1}, None, ValueError, "unsupported type"),
        ([[1], [1, 2]], None, ValueError, "non-rectangular"),
        ([[1], 2], None, ValueError, "non-rectangular"),
        ([1, [2]], None, ValueError, "non-rectangular"),
        ([[], [1]], None, ValueError, "non-rectangular"),
        ([np.zeros(2), np.zeros(3)], None, ValueError, "non-rectangular"),
        (["a", 1], None, ValueError, "mixed types"),
        ([True, 1], None, ValueError, "mixed types"),
        (2**63, None, ValueError, "out of range"),
        (1e40, None, ValueError, "out of range"),
        (recursive_list(), None, ValueError, "at most 254 axes"),
        (np.array([1], object), None, ValueError, "only strings"),
        (np.array([1], "M8[s]"), None, ValueError, "no TensorFlow dtype"),
        (tf.TensorShape([None]), None, ValueError, "partially known"),
        (1.0, tf.int32, TypeError, "Cannot convert 1.0"),
        (1, tf.bool, TypeError, "Cannot convert 1"),
        ("a", tf.int32, TypeError, "Cannot convert 'a'"),
        (1, tf.string, TypeError, "Cannot convert 1"),
        (1j, tf.float32, TypeError, "Cannot convert 1j"),
        (1, tf.resource, TypeError, "Cannot convert 1"),
        (300, tf.uint8, OverflowError, "300 is out of range for uint8"),
        (-1, tf.uint64, OverflowError, "out of range"),
        (np.broadcast_to(0.0, [2**30, 2**20]), None, tf.errors.ResourceExhaustedError, "memory"),
    ],
    ids=lambda value: "",
)
def test_bad_data_is_refused(value, dtype, error, message):
    with pytest.raises(error, match=message):
        tf.constant(value, dtype)


@pytest.mark.parametrize("dtype", [*NUMERIC, "bool", "complex64", "complex128", ml_dtypes.bfloat16])
def test_arrays_of_any_layout_round_trip(dtype):
    array = np.arange(24).reshape(2, 3, 4).astype(dtype)
    for view in (array, array.T, array[:, ::-1, ::2], array[:0], array[0, 0, 1]):
        result = tf.constant(view).numpy()
        assert result.dtype == array.dtype
        np.testing.assert_array_equal(result, view)


def test_swapped_bytes_and_strings():
    assert tf.constant(np.array([1, 256], ">i4")).numpy().tolist() == [1, 256]
    assert tf.constant(np.array(["a", "é"])).numpy().tolist() == [b"a", "é".encode()]
    assert tf.constant(b"a\0b").numpy() == b"a\0b"
    assert tf.constant(2**64 - 1, tf.uint64).numpy() == 2**64 - 1


def test_tensors_never_alias_memory_that_the_user_can_write():
    array = np.zeros(3)
    tensor = tf.convert_to_tensor(array)
    array[0] = 1
    tensor.numpy()[1] = 1
    np.array(tensor)[2] = 1
    with pytest.raises(ValueError, match="read-only"):
        np.asarray(tensor)[0] = 1
    assert tensor.numpy().tolist() == [0, 0, 0]


def test_hints_apply_only_where_they_suit():
    assert tf.convert_to_tensor(1, dtype_hint=tf.float64).dtype == tf.float64
    assert tf.convert_to_tensor(1.5, dtype_hint=tf.int32).dtype == tf.float32
    assert tf.convert_to_tensor(tf.constant(1), dtype_hint=tf.float32).dtype == tf.int32
    with pytest.raises(ValueError, match="requested dtype float32"):
        tf.convert_to_tensor(tf.constant(1), tf.float32)


def test_lists_that_hold_tensors_are_stacked_with_gradients():
    x = tf.Variable(2.0, dtype=tf.float64)
    with tf.GradientTape() as tape:
        stacked = tf.convert_to_tensor([[1, 2], [x, x * x]])
    assert stacked.dtype == tf.float64
    assert stacked.numpy().tolist() == [[1, 2], [2, 4]]
    assert tape.gradient(stacked, x) == 5


def test_constant_reshapes_or_fills():
    assert tf.constant(7, shape=[1, 2]).numpy().tolist() == [[7, 7]]
    assert tf.constant([1, 2], shape=[2, 1]).numpy().tolist() == [[1], [2]]
    with pytest.raises(TypeError, match="cannot take the shape"):
        tf.constant([1, 2, 3], shape=[2, 2])


def test_other_classes_convert_by_protocol_or_registration():
    class Protocol:
        def __tf_tensor__(self, dtype=None, name=None):
            return tf.constant(3.0)

    class Registered:
        pass

    tf.register_tensor_conversion_function(Registered, lambda value, **_: tf.constant(4.0))
    assert tf.multiply(Protocol(), 2) == 6
    assert tf.constant(1.0) + Registered() == 5
