import pytest

import tensorflow as tf


@pytest.mark.parametrize("value", [tf.int8, tf.TensorShape([2, None]), tf.TensorShape(None)])
def test_dtypes_and_shapes_are_their_own_trace_types(value):
    assert value.placeholder_value(None) is value and value.from_tensors(iter([])) is value
    assert value.to_tensors(value) == value.flatten() == []
    assert value.cast(value, None) is value
    with pytest.raises(TypeError, match="cannot be cast"):
        value.cast([7], None)
    proto = value.experimental_as_proto()
    assert isinstance(proto, value.experimental_type_proto())
    assert type(value).experimental_from_proto(proto) == value


def test_the_spec_of_none_fits_only_itself():
    spec = tf.NoneTensorSpec.from_value(None)
    assert spec.most_specific_compatible_shape(tf.NoneTensorSpec()) == spec
    with pytest.raises(ValueError, match="compatible"):
        spec.most_specific_compatible_shape(tf.TensorSpec([]))
