import copy
import operator
import pickle
import weakref

import numpy as np
import pytest

import tensorflow as tf

ARITHMETIC = [
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "lt",
    "le",
    "gt",
    "ge",
    "eq",
    "ne",
]


@pytest.mark.parametrize("name", ARITHMETIC + ["and_", "or_", "xor"])
def test_operators_follow_numpy_with_any_kind_of_operand(name):
    function = getattr(operator, name)
    a, b = np.array([[7], [2]], np.int32), np.array([1, 2, 3], np.int32)
    for left in (tf.constant(a), tf.Variable(a)):
        for right in (tf.constant(b), tf.Variable(b), b, b.tolist()):
            np.testing.assert_array_equal(function(left, right), function(a, b))
            np.testing.assert_array_equal(function(right, left), function(b, a))
        assert isinstance(function(b, left), tf.Tensor)
        np.testing.assert_array_equal(function(2, left), function(2, a))


def test_unary_and_matrix_operators():
    assert abs(tf.constant(3 + 4j)) == 5
    assert (-tf.constant(2), ~tf.constant(2), ~tf.constant(True)) == (-2, -3, False)
    assert round(tf.constant(2.5)) == 2
    assert (tf.constant("a") + "b").numpy() == b"ab"
    a = np.arange(12.0).reshape(3, 2, 2)
    np.testing.assert_array_equal(tf.constant(a) @ a[0], a @ a[0])
    np.testing.assert_array_equal(a[1] @ tf.constant(a[0]), a[1] @ a[0])


def test_mismatched_operands_raise_tensorflows_classes():
    ints, floats = tf.constant([1, 2]), tf.constant([1.0, 2.0])
    with pytest.raises(tf.errors.InvalidArgumentError, match="AddV2: y has dtype int32"):
        floats + ints
    with pytest.raises(
        tf.errors.InvalidArgumentError, match=r"Incompatible shapes: \[2\] vs. \[3\]"
    ):
        floats * [1.0, 2.0, 3.0]
    with pytest.raises(TypeError):
        ints * 2.0
    with pytest.raises(TypeError, match="same dtype"):
        ints / floats
    with pytest.raises(OverflowError):
        ints * 3_000_000_000
    assert operator.eq(floats, None) is False
    assert not floats == tf.zeros(3)  # noqa: SIM201


def test_an_operand_that_is_no_tensor_gets_its_own_turn():
    class Other:
        def __radd__(self, tensor):
            return "mine"

    assert tf.constant(1) + Other() == "mine"


def test_text():
    assert repr(tf.constant([1.0, 2.0])) == (
        "<tf.Tensor: shape=(2,), dtype=float32, numpy=array([1., 2.], dtype=float32)>"
    )
    assert repr(tf.constant("a")) == "<tf.Tensor: shape=(), dtype=string, numpy=b'a'>"
    assert str(tf.constant([[1], [2]])) == "tf.Tensor(\n[[1]\n [2]], shape=(2, 1), dtype=int32)"
    assert f"{tf.constant(1.5):.2f} {tf.constant([1, 2])}" == "1.50 [1 2]"


def test_python_protocols():
    vector = tf.constant([4, 5])
    assert (len(vector), [int(x) for x in vector], "abcdef"[vector[0]]) == (2, [4, 5], "e")
    for call in (len, iter):
        with pytest.raises(TypeError, match="calar"):
            call(vector[0])
    with pytest.raises(ValueError, match="ambiguous"):
        bool(vector)
    with pytest.raises(TypeError, match="unhashable"):
        hash(vector)
    with pytest.raises(TypeError, match="tf.constant"):
        tf.Tensor()
    assert {vector.ref(): 1}[vector.ref()] == 1
    assert vector.ref() != tf.constant([4, 5]).ref()


def test_attributes_and_weak_references_as_keras_needs():
    tensor = tf.constant(1)
    tensor._keras_mask = "mask"
    reference = weakref.ref(tensor)
    assert vars(reference()) == {"_keras_mask": "mask"}
    del tensor
    assert reference() is None


@pytest.mark.parametrize("dtype", [tf.float32, tf.bfloat16, tf.string, tf.qint8])
@pytest.mark.parametrize("shape", [[], [2, 1], [0]])
def test_pickling(dtype, shape):
    tensor = tf.constant("a" if dtype == tf.string else 3, dtype, shape)
    for twin in (pickle.loads(pickle.dumps(tensor)), copy.deepcopy(tensor)):
        assert twin.dtype == dtype
        np.testing.assert_array_equal(twin.numpy(), tensor.numpy())


def test_dlpack_shares_memory_both_ways():
    array = np.arange(6, dtype=np.float32).reshape(2, 3)
    tensor = tf.experimental.dlpack.from_dlpack(array.__dlpack__())
    exported = np.from_dlpack(tensor)
    assert np.shares_memory(exported, array)
    assert not exported.flags.writeable
    variable = tf.Variable(tensor)
    variable.assign_add(tensor)
    assert array[1, 2] == 5
    np.testing.assert_array_equal(tf.experimental.dlpack.from_dlpack(array.T[::-1]), array.T[::-1])
    capsule = tf.experimental.dlpack.to_dlpack(tf.constant([True], tf.bfloat16))
    assert tf.experimental.dlpack.from_dlpack(capsule).dtype == tf.bfloat16
    with pytest.raises(tf.errors.InvalidArgumentError, match="only once"):
        tf.experimental.dlpack.from_dlpack(capsule)
    with pytest.raises(tf.errors.InvalidArgumentError, match="no string"):
        tf.experimental.dlpack.to_dlpack(tf.constant("a"))


def test_raw_ops_check_their_arguments():
    assert tf.raw_ops.Mul(x=2.0, y=3) == 6
    assert tf.raw_ops.Unique(x=[5, 5, 7]).idx.numpy().tolist() == [0, 0, 1]
    for arguments in ({"x": 1}, {"x": 1, "y": 2, "z": 3}):
        with pytest.raises(TypeError, match="argument"):
            tf.raw_ops.Mul(**arguments)
    with pytest.raises(TypeError, match="Expected bool for argument 'transpose_a'"):
        tf.raw_ops.MatMul(a=[[1.0]], b=[[1.0]], transpose_a="yes")
    with pytest.raises(AttributeError, match="not implemented"):
        tf.raw_ops.NoSuchOp  # noqa: B018


@pytest.mark.parametrize("shape", [[2**40], [2**30, 2**30]])
def test_an_allocation_that_cannot_be_met_leaves_the_process_working(shape):
    variable = tf.Variable([1.0])
    with pytest.raises(tf.errors.ResourceExhaustedError, match="Fill: out of memory"):
        variable.assign(tf.fill(shape, 1.0))
    assert variable + 1 == 2


def test_scalars_show_their_python_value():
    assert repr(tf.constant(0.1)).endswith("numpy=0.10000000149011612>")
    assert repr(tf.constant(1, tf.bfloat16)).endswith("numpy=1.0>")
    assert str(tf.constant(0.1)) == "tf.Tensor(0.1, shape=(), dtype=float32)"


def test_reversed_gives_the_rows_backwards():
    assert [int(row) for row in reversed(tf.range(3))] == [2, 1, 0]


def test_masks_multiply():
    assert (tf.constant([True, True]) * [False, True]).numpy().tolist() == [False, True]


def test_a_buffer_is_read_only_and_outlives_its_tensor():
    view = memoryview(tf.constant([[1, 2], [3, 4]]))
    assert view.readonly
    assert view.tolist() == [[1, 2], [3, 4]]
    with pytest.raises(BufferError):
        memoryview(tf.constant("text"))
    assert np.asarray(tf.ones([2], tf.bfloat16)).dtype.name == "bfloat16"
    copy = np.array(tf.ones([2]))
    assert copy.flags.writeable


def test_dlpack_takes_a_producer_that_knows_no_versions():
    class Older:
        def __dlpack__(self, stream=None):
            return np.arange(3).__dlpack__()

    assert tf.experimental.dlpack.from_dlpack(Older()).numpy().tolist() == [0, 1, 2]
