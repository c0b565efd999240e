import copy
import pickle
import typing

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.extension.anonymous import AnonymousExtensionTypeSpec
from tensorflow.python.framework import type_spec_registry


class Masked(tf.experimental.BatchableExtensionType):
    __name__ = "test.Masked"
    values: tf.Tensor
    mask: tf.Tensor

    def __validate__(self):
        self.values.shape.assert_is_compatible_with(self.mask.shape)

    class Spec:
        def __init__(self, shape, dtype=tf.float32):
            self.values = tf.TensorSpec(shape, dtype)
            self.mask = tf.TensorSpec(shape, tf.bool)

        shape = property(lambda self: self.values.shape)


class Tree(tf.experimental.ExtensionType):
    weight: tf.Tensor | tf.RaggedTensor
    children: tuple["Tree", ...] = ()
    tags: typing.Mapping[str, tf.Tensor] = {}
    shape: tf.TensorShape | None = None


def masked():
    return Masked([[1.0, 2.0], [3.0, 4.0]], [[True, False], [True, True]])


def test_fields_are_converted_validated_and_frozen():
    tree = Tree(1, [Tree(tf.ragged.constant([[1], []]))], {"a": 2.0}, [3])
    assert tree.tags["a"].dtype == tf.float32 and tree.shape == tf.TensorShape([3])
    assert isinstance(tree.children, tuple) and tree.children[0].shape is None
    assert list(tf.experimental.extension_type.as_dict(tree))[:2] == ["weight", "children"]
    with pytest.raises(AttributeError):
        tree.weight = 2
    with pytest.raises(TypeError, match=r"children\[0\]"):
        Tree(1, [2])
    with pytest.raises(ValueError, match="incompatible"):
        Masked([1.0], [True, False])


def test_custom_constructors_and_inheritance():
    class Scaled(Masked):
        scale: float

        def __init__(self, values, scale):
            super().__init__(values, tf.ones_like(values, tf.bool))
            self.scale = scale

    class Incomplete(tf.experimental.ExtensionType):
        x: int

        def __init__(self):
            pass

    value = Scaled([1.0], 2)
    assert value.scale == 2.0 and tf.type_spec_from_value(value).shape == [1]
    with pytest.raises(ValueError, match="Missing"):
        Incomplete()
    with pytest.raises(TypeError, match="Unsupported"):
        type("Listed", (tf.experimental.ExtensionType,), {"__annotations__": {"x": list[int]}})


def test_equality_and_copies():
    assert masked() == masked() and masked() != Masked(masked().values * 2, masked().mask)
    assert masked() != Masked([1.0], [True])
    assert pickle.loads(pickle.dumps(masked())) == copy.deepcopy(masked())
    spec = tf.type_spec_from_value(masked())
    assert isinstance(spec, tf.experimental.ExtensionTypeSpec)
    assert spec == Masked.Spec([2, 2]) == pickle.loads(pickle.dumps(spec))
    assert repr(spec).startswith("Masked.Spec(values=TensorSpec(shape=(2, 2)")


def test_names_and_unknown_classes():
    assert type_spec_registry.lookup("test.Masked.Spec") is Masked.Spec
    spec = AnonymousExtensionTypeSpec._deserialize(Masked.Spec([2, 2])._serialize())
    value = spec.from_tensors(iter(tf.nest.flatten(masked(), expand_composites=True)))
    assert value.values[1, 0] == 3 and tf.type_spec_from_value(value) == spec


def test_functions_retrace_for_static_fields_only():
    @tf.function
    def total(tree):
        return Tree(tree.weight + tree.children[0].weight + tree.tags["a"], shape=tree.shape)

    results = [total(Tree(n, [Tree(2)], {"a": 3}, [n // 2])).weight for n in range(3)]
    assert results == [5, 6, 7] and total.experimental_get_tracing_count() == 2


def test_control_flow_and_signatures():
    @tf.function(input_signature=[Masked.Spec([None, 2])])
    def doubled(value):
        while tf.reduce_sum(value.values) < 50:
            value = Masked(value.values * 2, value.mask)
        return value

    np.testing.assert_array_equal(doubled(masked()).values, [[8, 16], [24, 32]])


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function])
def test_map_fn(wrap):
    flip = wrap(lambda x: tf.map_fn(lambda row: Masked(row.values[::-1], ~row.mask), x))
    assert flip(masked()) == Masked([[2.0, 1.0], [4.0, 3.0]], [[False, True], [False, False]])


def test_custom_batch_encoder():
    class Stacked(tf.experimental.ExtensionTypeBatchEncoder):
        def encode(self, spec, value, minimum_rank=0):
            return tf.stack([value.x, value.y], -1)

        def decode(self, spec, encoded_value):
            return Point(*tf.unstack(encoded_value, axis=-1))

        def encoding_specs(self, spec):
            return tf.TensorSpec([*spec.x.shape, 2])

    class Point(tf.experimental.BatchableExtensionType):
        __batch_encoder__ = Stacked()
        x: tf.Tensor
        y: tf.Tensor

    points = Point([1.0, 2.0], [3.0, 4.0])
    assert len(tf.type_spec_from_value(points)._flat_tensor_specs) == 1
    assert tf.map_fn(lambda p: Point(p.y, p.x), points) == Point(points.y, points.x)


def test_gradients():
    value = masked()
    with tf.GradientTape() as tape:
        tape.watch(value)
        loss = tf.reduce_sum(tf.where(value.mask, value.values**2, 0))
    assert tape.gradient(loss, value) == Masked([[2.0, 0.0], [6.0, 8.0]], value.mask)


def test_dispatch_for_api():
    @tf.experimental.dispatch_for_api(tf.concat)
    def concat(values: list[Masked | tf.Tensor], axis):
        parts = [v.values if isinstance(v, Masked) else v for v in values]
        return tf.concat(parts, axis)

    @tf.experimental.dispatch_for_api(tf.size, {"input": Masked})
    def size(input, out_type=None, name=None):
        return tf.math.count_nonzero(input.mask)

    assert tf.concat([masked(), tf.ones([1, 2])], axis=0, name="joined").shape == [3, 2]
    assert tf.size(input=masked()) == 3 and tf.size([1, 2]) == 2
    with pytest.raises(ValueError, match="does not match"):
        tf.experimental.dispatch_for_api(tf.abs, {"x": Masked})(lambda y: y)


def test_elementwise_dispatch():
    @tf.experimental.dispatch_for_unary_elementwise_apis(Masked)
    def unary(api_func, x):
        return Masked(api_func(x.values), x.mask)

    @tf.experimental.dispatch_for_binary_elementwise_apis(Masked, Masked | float)
    def binary(api_func, x, y):
        return Masked(api_func(x.values, getattr(y, "values", y)), x.mask)

    np.testing.assert_array_equal(tf.clip_by_value(masked(), 2, 3).values, [[2, 2], [3, 3]])
    np.testing.assert_array_equal(tf.subtract(y=1.0, x=masked()).values, [[0, 1], [2, 3]])
    np.testing.assert_array_equal(tf.add(masked(), tf.negative(masked())).values, np.zeros((2, 2)))
    with pytest.raises(ValueError, match="already"):
        tf.experimental.dispatch_for_unary_elementwise_apis(Masked)(unary)


def test_operators_of_tensors_reach_handlers():
    class Boxed(tf.experimental.ExtensionType):
        values: tf.Tensor

    @tf.experimental.dispatch_for_binary_elementwise_apis(tf.Tensor | tf.Variable, Boxed)
    def binary(function, left, right):
        return Boxed(function(left, right.values))

    def results(x, y):
        return [x + y, x - y, x * y, x / y, x // y, x % y, x**y, x < y, x >= y]

    x, y = np.float32([5, 2]), np.float32([2, 4])
    for left, run in [(tf.constant(x), tf.function(results)), (tf.Variable(x), results)]:
        for result, expected in zip(run(left, Boxed(y)), results(x, y), strict=True):
            np.testing.assert_allclose(result.values, expected, rtol=1e-6)
    with pytest.raises(TypeError):
        1.0 - Boxed(y)
