import abc
import copy
import pickle

import pytest

import tensorflow as tf


def numbers(variables):
    return [int(variable.numpy()) for variable in variables]


def tree():
    root, child, grandchild = tf.Module("root"), tf.Module("child"), tf.Module("grandchild")
    root.z = tf.Variable(3.0)
    root.a = [child, {"y": tf.Variable(2.0, trainable=False), "x": (tf.Variable(1.0),)}]
    child.inner, child.parent, child.shared, child.w = grandchild, root, root.z, tf.Variable(4.0)
    grandchild.w = tf.Variable(5.0)
    return root


@pytest.mark.parametrize(
    "clone", [lambda x: x, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_variables_come_once_by_name_and_then_from_submodules(clone):
    root = clone(tree())
    assert numbers(root.variables) == [1, 2, 3, 4, 5]
    assert numbers(root.trainable_variables) == [1, 3, 4, 5]
    assert numbers(root.non_trainable_variables) == [2]
    assert [module.name for module in root.submodules] == ["child", "grandchild"]


def test_containers_list_their_variables():
    root = tf.Module()
    root.items = [tf.Variable(3.0, trainable=False), tf.Variable(2.0), tf.Module()]
    root.items[2].w = tf.Variable(1.0)
    assert numbers(root.items.variables) == [1, 2, 3]


def test_flatten_options():
    root = tree()
    is_variable = lambda leaf: isinstance(leaf, tf.Variable)
    backwards = lambda name: -ord(name[0])
    assert numbers(root._flatten(False, is_variable, backwards)) == [3, 1, 2]
    paths = [path for path, _ in root._flatten(True, lambda leaf: leaf is root.z, with_path=True)]
    assert paths == [("z",), ("a", 0, "shared"), ("a", 0, "parent", "z")]


def test_keys_that_cannot_be_sorted():
    root = tf.Module()
    root.table = {1: 1, "a": 2}
    with pytest.raises(ValueError, match="'table'"):
        _ = root.variables


@pytest.mark.parametrize(
    ("class_name", "name"), [("Dense", "dense"), ("MyLSTMCell2D", "my_lstm_cell2_d"), ("_A", "_a")]
)
def test_default_names(class_name, name):
    assert abc.ABCMeta(class_name, (tf.Module,), {})().name == name


@pytest.mark.parametrize("name", ["a b", "1a", "", "a/b"])
def test_bad_names(name):
    with pytest.raises(ValueError, match="not a valid module name"):
        tf.Module(name)


def test_the_name_scope_is_that_of_construction():
    class Layer(tf.Module):
        @tf.Module.with_name_scope
        def build(self):
            return tf.Variable(1.0, name="w")

    with tf.name_scope("outer"):
        layer = Layer()
    with tf.name_scope("elsewhere"):
        assert layer.build().name == "outer/layer/w:0"
    assert layer.name_scope.name == "outer/layer/"
