import copy
import pickle
import threading

import numpy as np
import pytest

import tensorflow as tf


def test_a_read_keeps_its_value_through_later_writes():
    initial = tf.constant([1.0, 2.0])
    variable = tf.Variable(initial)
    read, view = variable.read_value(), np.asarray(variable.value())
    variable.assign_add([1, 1]).assign_sub([0, 5])
    variable.scatter_add(tf.IndexedSlices([10.0], [0]))
    assert variable.numpy().tolist() == [12, -2]
    for earlier in (initial, read, view):
        np.testing.assert_array_equal(earlier, [1, 2])


@pytest.mark.parametrize(
    ("write", "error"),
    [
        (lambda v: v.assign([1.0]), ValueError),
        (lambda v: v.assign(tf.constant([1, 2])), ValueError),
        (lambda v: v.assign_add(1.0), tf.errors.InvalidArgumentError),
        (
            lambda v: v.scatter_update(tf.IndexedSlices([7.0, 8.0], [0, 2])),
            tf.errors.InvalidArgumentError,
        ),
        (lambda v: v.scatter_nd_add([[0], [-1]], [7.0, 8.0]), tf.errors.InvalidArgumentError),
        (lambda v: v.__iadd__(1), RuntimeError),
        (
            lambda v: tf.raw_ops.AssignVariableOp(resource=v.handle, value=[1, 2]),
            tf.errors.InvalidArgumentError,
        ),
    ],
)
def test_a_failed_write_leaves_the_value(write, error):
    variable = tf.Variable([1.0, 2.0])
    with pytest.raises(error):
        write(variable)
    assert variable.numpy().tolist() == [1, 2]


def test_names_shapes_and_text():
    with tf.name_scope("outer"), tf.name_scope("inner"):
        variable = tf.Variable(lambda: [1, 2], name="v", shape=[None], trainable=False)
    variable.assign([3])
    assert repr(variable) == (
        "<tf.Variable 'outer/inner/v:0' shape=(None,) dtype=int32, numpy=array([3], dtype=int32)>"
    )
    assert not tf.Variable(0.0, synchronization=tf.VariableSynchronization.ON_READ).trainable


def test_batch_scatter_update():
    variable = tf.Variable(tf.zeros([2, 3]))
    variable.batch_scatter_update(tf.IndexedSlices([[1.0], [2.0]], [[2], [0]]))
    assert variable.numpy().tolist() == [[0, 0, 1], [2, 0, 0]]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda v: pickle.loads(pickle.dumps(v))])
def test_copies_are_independent(duplicate):
    variable = tf.Variable([1.0], name="w", trainable=False)
    twin = duplicate(variable)
    variable.assign([2.0])
    assert (twin.name, twin.trainable, twin.numpy().tolist()) == ("w:0", False, [1])


def test_creators_run_innermost_first():
    def suffix(text):
        return lambda create, **kwargs: create(**kwargs | {"name": kwargs["name"] + text})

    with tf.variable_creator_scope(suffix("_outer")), tf.variable_creator_scope(suffix("_inner")):
        assert tf.Variable(1, name="v").name == "v_inner_outer:0"


def test_a_subclass_gets_operators_from_its_value():
    class Doubled(tf.Variable):
        def __init__(self, inner):
            self.inner = inner

        def value(self):
            return self.inner * 2

    assert Doubled(tf.Variable(3)) + 1 == 7


def test_updates_from_several_threads_all_count():
    variable, ones = tf.Variable(tf.zeros(70_000)), tf.ones(70_000)
    work = lambda: [variable.assign_add(ones) for _ in range(25)]
    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert set(variable.numpy()) == {100}


def test_older_spellings():
    variable = tf.Variable(1)
    variable.load(3)
    assert int(variable.initialized_value()) == 3
    assert variable._unique_id != tf.Variable(1)._unique_id
    with pytest.raises(RuntimeError, match="numpy"):
        variable.eval()


@pytest.mark.parametrize("function", [tf.constant, tf.random.shuffle])
def test_no_gradient_flows_through(function):
    variable = tf.Variable([1.0, 2.0])
    with tf.GradientTape() as tape:
        result = function(variable) * 2
    assert tape.gradient(result, variable) is None


@pytest.mark.parametrize("wrap", [lambda function: function, tf.function])
def test_counting_stops_at_the_limit(wrap):
    counter = tf.Variable(-1)
    step = wrap(lambda: counter.count_up_to(1))
    assert [int(step()), int(step())] == [-1, 0]
    with pytest.raises(tf.errors.OutOfRangeError):
        step()
    assert int(counter) == 1


@pytest.mark.parametrize("value", [0.0, [0]])
def test_a_counter_is_an_integer_scalar(value):
    with pytest.raises(tf.errors.InvalidArgumentError, match="scalar"):
        tf.Variable(value).count_up_to(2)


def test_protos_need_a_graph():
    with pytest.raises(RuntimeError, match="Graph"):
        tf.Variable(1).to_proto()
    with pytest.raises(RuntimeError, match="Graph"):
        tf.Variable.from_proto(None)


def test_numpy_is_not_given_a_copy_when_it_asks_for_none():
    with pytest.raises(ValueError, match="without a copy"):
        np.asarray(tf.Variable([1.0]), copy=False)
