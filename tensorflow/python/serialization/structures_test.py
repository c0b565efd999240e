import collections

import pytest

import tensorflow as tf
from tensorflow.python.framework import type_spec_registry
from tensorflow.python.serialization import structures

Point = collections.namedtuple("Point", ["x", "y"])
SPECS = [
    tf.TensorSpec([None, 2], tf.int8, "name"),
    tf.TensorSpec(None),
    tf.RaggedTensorSpec([2, None, None], tf.string),
    tf.SparseTensorSpec([None]),
    tf.IndexedSlicesSpec([None, 3]),
    tf.TensorArraySpec([2]),
    tf.OptionalSpec(tf.TensorSpec([])),
    tf.data.DatasetSpec({"a": tf.TensorSpec([1])}),
    tf.data.IteratorSpec(tf.TensorSpec([1])),
]


@pytest.mark.parametrize("spec", SPECS, ids=repr)
def test_specs(spec):
    proto = spec.experimental_as_proto()
    assert isinstance(proto, type(spec).experimental_type_proto())
    assert type(spec).experimental_from_proto(proto) == spec


def test_structures():
    value = [
        None,
        (True, -3, 0.5, "é", (), []),
        {"a": Point(tf.int8, tf.TensorShape([None])), "b": {}},
    ]
    decoded = structures.decode(structures.encode(value))
    assert repr(decoded) == repr(value)
    assert structures.encode((-3,)).SerializeToString() == b"\xa2\x03\x04\n\x02`\x05"


@pytest.mark.parametrize("value", [object(), {1: 2}, [b"bytes"], 2**64])
def test_what_the_format_cannot_hold(value):
    assert not structures.can_encode(value)


def test_a_spec_of_ones_own_needs_a_registered_name():
    class OwnSpec(tf.SparseTensorSpec):
        pass

    assert not structures.can_encode(OwnSpec([1]))
    type_spec_registry.register("test.OwnSpec")(OwnSpec)
    assert structures.decode(structures.encode(OwnSpec([1]))) == OwnSpec([1])
    with pytest.raises(ValueError, match="already"):
        type_spec_registry.register("test.Again")(OwnSpec)
