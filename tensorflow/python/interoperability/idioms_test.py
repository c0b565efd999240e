"""What Sonnet and libraries like it do with TensorFlow's objects."""

import collections
import copy

import pytest

import tensorflow as tf
from tensorflow.python.eager import context

_State = collections.namedtuple("_State", ["hidden", "cell"])


def test_a_tracked_named_tuple_is_rebuilt_through_its_type():
    module = tf.Module()
    module.state = _State(tf.Variable(1.0), 2)
    assert type(module.state)(3, cell=4) == _State(3, 4)
    assert copy.deepcopy(module).state.hidden.numpy() == 1


def test_references_can_be_sorted():
    references = [tf.Variable(1).ref(), tf.constant(2).ref(), tf.Variable(3).ref()]
    assert sorted(references) == sorted(references[1:] + references[:1])


def test_a_function_is_decorated_before_it_is_traced():
    function = tf.function(lambda x: x + 1)
    function._decorate(lambda inner: lambda x: inner(x) * 10)
    assert function(tf.constant(1)).numpy() == 20
    with pytest.raises(ValueError, match="traced"):
        function._decorate(lambda inner: inner)


def test_datasets_and_tensor_arrays_are_not_tensors():
    values = tf.ragged.constant([[1]]), tf.data.Dataset.range(1), tf.TensorArray(tf.int32, 1)
    assert list(map(tf.is_tensor, values)) == [True, False, False]


def test_a_constant_in_a_graph_is_a_number():
    function = tf.function(lambda x: x[int(tf.where(False, 0, tf.rank(x)))], autograph=False)
    assert function(tf.constant([5, 6])).numpy() == 6
    with pytest.raises(TypeError, match="a Python number"):
        tf.function(lambda x: float(x), autograph=False)(tf.constant(1))


def test_a_short_input_signature_is_refused_at_once():
    with pytest.raises(TypeError, match="no spec for `y`"):
        tf.function(lambda x, y, z=1: x, input_signature=[tf.TensorSpec([])])


def test_context():
    assert context.context().device_spec.device_type is None
    with tf.device("CPU:0"):
        assert context.context().device_spec.device_type == "CPU"
    with tf.__internal__.FuncGraph("scratch").as_default():
        assert tf.compat.v1.placeholder(tf.float32, [None, 2])[:, :1].shape == [None, 1]
        assert not context.context().executing_eagerly()
        with context.eager_mode():
            assert tf.add(1, 2).numpy() == 3


def test_version_two_is_the_package_itself():
    import tensorflow.compat.v2 as v2
    from tensorflow.compat.v2.nn import experimental

    assert (v2.matmul, v2.nn, experimental) == (tf.matmul, tf.nn, tf.nn.experimental)
