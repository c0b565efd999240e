import ml_dtypes
import numpy as np
import pytest
from google.protobuf import text_format

import tensorflow as tf
from tensorflow.core.framework import tensor_pb2
from tensorflow.python.testing.op_table import Case, floats, table_test

NUMBERS = [
    *(np.bool_, np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64),
    *(ml_dtypes.bfloat16, np.float16, np.float32, np.float64, np.complex64, np.complex128),
]
ARRAYS = [np.arange(-3, 3).reshape(2, 3).astype(dtype) for dtype in NUMBERS]
ARRAYS.append(np.array([[b"a", b"", b"\0"], [b"\xff", b"bc", b"d\0"]], object))


def message(text):
    return text_format.Parse(text, tensor_pb2.TensorProto())


def parse(proto):
    return tf.io.parse_tensor(proto.SerializeToString(), proto.dtype).numpy()


@pytest.mark.parametrize("array", ARRAYS, ids=lambda array: array.dtype.name)
def test_both_writers_agree_with_both_readers(array):
    for value in (array, array.T, array[0, :1], array[0, 0, ...], array[:0]):
        serialized = tf.io.serialize_tensor(value).numpy()
        for proto in (tf.make_tensor_proto(value), tensor_pb2.TensorProto.FromString(serialized)):
            for read in (tf.make_ndarray, parse):
                assert tf.as_dtype(proto.dtype) == tf.as_dtype(array.dtype)
                np.testing.assert_array_equal(
                    np.asarray(read(proto), array.dtype), value, strict=True
                )


@pytest.mark.parametrize("read", [tf.make_ndarray, parse])
@pytest.mark.parametrize("array", ARRAYS, ids=lambda array: array.dtype.name)
def test_the_last_element_fills_the_shape(array, read):
    filled = read(tf.make_tensor_proto(array[0, :2], shape=[2, 2]))
    np.testing.assert_array_equal(filled, array[0, [[0, 1], [1, 1]]], strict=True)


PAIR = "tensor_shape { dim { size: 2 } }"


# The messages were recorded from upstream.
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((1,), "dtype: DT_INT32 tensor_shape {} int_val: 1"),
        ((2**40,), "dtype: DT_INT64 tensor_shape {} int64_val: 1099511627776"),
        ((np.float16(1),), "dtype: DT_HALF tensor_shape {} half_val: 15360"),
        ((1.5, None, [2]), f"dtype: DT_FLOAT {PAIR} float_val: 1.5"),
        (([], tf.int32, [2]), f"dtype: DT_INT32 {PAIR}"),
        (([1, 2], tf.bfloat16), rf'dtype: DT_BFLOAT16 {PAIR} tensor_content: "\200?\000@"'),
        (([True, False],), f"dtype: DT_BOOL {PAIR} bool_val: [true, false]"),
        (([1j, 2],), f"dtype: DT_COMPLEX128 {PAIR} dcomplex_val: [0, 1, 2, 0]"),
        ((["a", "b"],), f'dtype: DT_STRING {PAIR} string_val: ["a", "b"]'),
        ((np.float64(1.5), tf.int32), "dtype: DT_INT32 tensor_shape {} int_val: 1"),
    ],
)
def test_writes_what_upstream_writes(arguments, expected):
    assert tf.make_tensor_proto(*arguments) == message(expected)


def test_quantized_values_keep_their_dtype():
    proto = tf.make_tensor_proto(np.int8([-1, 2]), tf.qint8, [3])
    assert tf.make_ndarray(proto)["qint8"].tolist() == [-1, 2, 2]


def round_trip(x):
    assert tf.make_ndarray(tf.make_tensor_proto([1, 2])).tolist() == [1, 2]
    serialized = tf.io.serialize_tensor(x)
    assert serialized.shape == []
    return tf.io.parse_tensor(serialized, x.dtype)


test_round_trip = table_test(
    [Case(round_trip, np.copy, floats(2, 3), gradients=0, static_shape=False)]
)


@pytest.mark.parametrize(
    ("values", "options", "error"),
    [
        (None, {}, ValueError),
        ([[1], [2, 3]], {}, ValueError),
        ([1, 2, 3], {"shape": [2]}, ValueError),
        (1, {"shape": [-2]}, ValueError),
        (1, {"verify_shape": True, "allow_broadcast": True}, ValueError),
        ([1, 2], {"shape": [1, 2], "verify_shape": True}, TypeError),
        ([1, 2], {"shape": [4], "allow_broadcast": True}, TypeError),
        (1.5, {"dtype": tf.int32}, TypeError),
        ("a", {"dtype": tf.int32}, TypeError),
    ],
)
def test_bad_values_are_refused(values, options, error):
    with pytest.raises(error):
        tf.make_tensor_proto(values, **options)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (f'dtype: DT_FLOAT {PAIR} tensor_content: "1234"', "has 4 bytes"),
        (
            'dtype: DT_INT8 tensor_shape { dim { size: 1099511627776 } } tensor_content: "1"',
            "has 1 ",
        ),
        ("dtype: DT_FLOAT float_val: [1, 2]", "lists 2 elements"),
        ("dtype: DT_FLOAT tensor_shape { dim { size: -1 } }", "fully known"),
        ("dtype: DT_FLOAT tensor_shape { unknown_rank: true }", "fully known"),
    ],
)
def test_a_message_that_lies_is_refused(text, complaint):
    with pytest.raises(ValueError, match=complaint):
        tf.make_ndarray(message(text))
    with pytest.raises(tf.errors.InvalidArgumentError, match=complaint):
        parse(message(text))


def test_parses_packed_strings():
    packed = rf'dtype: DT_STRING {PAIR} tensor_content: "\001\002abc"'
    assert parse(message(packed)).tolist() == [b"a", b"bc"]
    with pytest.raises(tf.errors.InvalidArgumentError, match="3 bytes by their lengths"):
        parse(message(packed.replace("abc", "ab")))


@pytest.mark.parametrize(
    ("serialized", "complaint"),
    [
        (b"zz", "not a serialized TensorProto"),
        (b"", "no dtype"),
        (b"\x08\x63", "99"),
        (b"\x08\x01", "Type mismatch"),
        (b"\x08\x0a\x22\x01\x02", "0 or 1"),
        ([b"\x08\x03"], "serialized"),
    ],
)
def test_bad_bytes_are_refused(serialized, complaint):
    with pytest.raises(tf.errors.InvalidArgumentError, match=complaint):
        tf.io.parse_tensor(serialized, tf.int32)


def test_listed_uint64_values_keep_every_bit():
    values = [1, 2**63 + 1]
    proto = tensor_pb2.TensorProto(dtype=int(tf.uint64), uint64_val=values)
    proto.tensor_shape.dim.add(size=2)
    assert tf.make_ndarray(proto).tolist() == values
