"""The types of arguments and of functions."""

import dataclasses

import pytest

import tensorflow as tf
from tensorflow.types import experimental as types


@dataclasses.dataclass
class Scaled:
    tensor: object
    scale: int

    def __tf_tracing_type__(self, context):
        return ScaledType(self.tensor.__tf_tracing_type__(context), self.scale)


@dataclasses.dataclass(frozen=True)
class ScaledType(types.TraceType):
    spec: tf.TensorSpec
    scale: int

    def is_subtype_of(self, other):
        return self.scale == other.scale and self.spec.is_subtype_of(other.spec)

    def most_specific_common_supertype(self, others):
        return self if all(self == other for other in others) else None

    def placeholder_value(self, placeholder_context):
        return Scaled(self.spec.placeholder_value(placeholder_context), self.scale)

    def cast(self, value, cast_context):
        return Scaled(self.spec.cast(value.tensor, cast_context), value.scale)

    def to_tensors(self, value):
        return [value.tensor]


def test_a_users_type_may_hold_tensors():
    function = tf.function(lambda item: item.tensor * item.scale)
    results = [function(Scaled(tf.constant(x), scale)) for x, scale in [(1, 2), (5, 2), (5, 3)]]
    assert results == [2, 10, 15]
    assert function.experimental_get_tracing_count() == 2
    concrete = function.get_concrete_function(Scaled(tf.constant(0), 2))
    assert concrete.inputs[0].name == "item:0"
    assert concrete(Scaled(4, 2)) == 8
    assert isinstance(Scaled(0, 0), types.SupportsTracingProtocol)
    assert not isinstance(object(), types.SupportsTracingProtocol)


def test_specs_cast_what_fits():
    spec = tf.TensorSpec([None])
    assert isinstance(spec, types.TraceType)
    assert spec.cast([1, 2], None).dtype == tf.float32
    for value in (1.0, tf.constant([1])):
        with pytest.raises(TypeError, match="does not fit"):
            spec.cast(value, None)
    with pytest.raises(TypeError, match="does not fit"):
        tf.TensorArraySpec().cast(tf.constant(1.0), None)


def test_function_types_and_the_function_without_captures():
    weight, spec = tf.Variable(2.0), tf.TensorSpec([])
    function = tf.function(lambda x, power=2: {"y": x**power * weight}, [spec])
    concrete = function.get_concrete_function()
    atomic = concrete.inference_fn
    assert all(isinstance(each, types.Callable) for each in (function, concrete, atomic))
    assert function.function_type.parameters["x"].annotation == spec
    assert function.function_type.output is None
    assert concrete.function_type.output == {"y": spec}
    assert concrete.function_type.flat_inputs == concrete.function_type.flat_outputs == [spec]
    other = tf.Variable(10.0)
    assert atomic.call_with_captures([3.0], {}, [other.handle]) == {"y": 90}
    with pytest.raises(TypeError, match="inputs and captures"):
        atomic(3.0)
