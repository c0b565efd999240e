import pickle

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.tensor_spec import NoneTensorSpec
from tensorflow.python.framework.type_spec import BatchableTypeSpec

Spec = tf.TensorSpec


class Masked(CompositeTensor):
    def __init__(self, values, mask, unit="m"):
        self.values, self.mask, self.unit = values, mask, unit

    @property
    def _type_spec(self):
        return MaskedSpec(self.values.shape, {"unit": self.unit})


class MaskedSpec(BatchableTypeSpec):
    value_type = Masked

    def __init__(self, shape, options=None):
        self.shape, self.options = tf.TensorShape(shape), options or {"unit": "m"}

    def _serialize(self):
        return self.shape, self.options

    @property
    def _component_specs(self):
        return {"values": Spec(self.shape), "mask": Spec(self.shape, tf.bool)}

    def _to_components(self, value):
        return {"values": value.values, "mask": value.mask}

    def _from_components(self, components):
        return Masked(**components, **self.options)

    def _batch(self, batch_size):
        return MaskedSpec([batch_size] + self.shape, self.options)

    def _unbatch(self):
        return MaskedSpec(self.shape[1:], self.options)


def masked(unit="m"):
    return Masked(tf.constant([1.0, 2.0]), tf.constant([True, False]), unit)


def test_tensor_spec_basics():
    spec = Spec([2, None], "int32", "x")
    assert repr(spec) == "TensorSpec(shape=(2, None), dtype=tf.int32, name='x')"
    assert {spec} == {pickle.loads(pickle.dumps(spec)), Spec.from_spec(spec)}
    assert spec != spec._without_tensor_names() == Spec([2, None], tf.int32)
    assert spec._batch(3)._unbatch() == Spec([2, None], tf.int32)
    assert Spec.from_tensor(tf.constant([1]), "y") == Spec([1], tf.int32, "y")
    with pytest.raises(ValueError, match="rank >= 1"):
        Spec([])._unbatch()


def test_tensor_spec_compatibility():
    spec = Spec([None])
    assert spec.is_compatible_with(tf.constant([1.0]))
    assert spec.is_compatible_with(Spec(None, name="other"))
    for other in (tf.constant([1]), tf.constant(1.0), np.zeros(1, np.float32)):
        assert not spec.is_compatible_with(other)
    with pytest.raises(TypeError, match="does not fit"):
        spec.to_tensors(1.0)


@pytest.mark.parametrize(
    ("a", "b", "common"),
    [
        (Spec([1], name="a"), Spec([2], name="a"), Spec([None], name="a")),
        (Spec([1], name="a"), Spec([1], name="b"), None),
        (Spec([1]), Spec([1], tf.int32), None),
        (MaskedSpec([1, 3]), MaskedSpec([2, 3]), MaskedSpec([None, 3])),
        (MaskedSpec([1]), MaskedSpec([1], {"unit": "s"}), None),
        (MaskedSpec([1]), MaskedSpec([1], {"other": "m"}), None),
        (MaskedSpec([1]), Spec([1]), None),
    ],
    ids=repr,
)
def test_relaxing(a, b, common):
    assert a.most_specific_common_supertype([b]) == common
    assert not a.is_subtype_of(b)
    if common is None:
        with pytest.raises(ValueError, match="No TypeSpec"):
            a.most_specific_compatible_type(b)
    else:
        assert a.is_subtype_of(common) and not common.is_subtype_of(a)
        assert a.is_compatible_with(common) and not a.is_compatible_with(b)


def test_a_subclass_gets_the_rest_from_its_serialization():
    spec = MaskedSpec([2])
    assert {spec} == {pickle.loads(pickle.dumps(spec)), tf.type_spec_from_value(masked())}
    assert repr(spec) == "MaskedSpec(TensorShape([2]), {'unit': 'm'})"
    assert spec._with_tensor_ranks_only() == MaskedSpec([None])
    assert spec.is_compatible_with(masked()) and not spec.is_compatible_with(masked("s"))


def test_flat_encodings():
    value, spec = masked(), MaskedSpec([2])
    assert spec.flatten() == spec._flat_tensor_specs == [Spec([2], tf.bool), Spec([2])]
    for rebuilt in (
        spec.from_tensors(iter(spec.to_tensors(value))),
        spec._from_tensor_list(spec._to_tensor_list(value)),
        spec._from_tensor_list(spec._to_batched_tensor_list(value)),
    ):
        assert rebuilt.values is value.values and rebuilt.mask is value.mask
    with pytest.raises(ValueError, match="is encoded as"):
        spec._from_tensor_list([value.values, value.mask])


def test_nests_expand_composites():
    value = masked("s")
    assert tf.nest.flatten([value]) == [value]
    flat = tf.nest.flatten([value], expand_composites=True)
    assert flat[0] is value.mask and flat[1] is value.values
    (packed,) = tf.nest.pack_sequence_as([value._type_spec], flat, expand_composites=True)
    assert packed.unit == "s" and packed.values is value.values
    tf.nest.assert_same_structure(value, value._type_spec, expand_composites=True)
    with pytest.raises(ValueError, match="Incompatible"):
        tf.nest.assert_same_structure(value, masked(), expand_composites=True)


def test_type_spec_from_value():
    assert tf.type_spec_from_value(np.zeros(2)) == Spec([2], tf.float64)
    assert tf.type_spec_from_value([1, 2]) == Spec([2], tf.int32)
    assert tf.type_spec_from_value([masked()] * 3) == MaskedSpec([3, 2])
    assert tf.type_spec_from_value(None) == NoneTensorSpec()
    with pytest.raises(TypeError, match="Could not build"):
        tf.type_spec_from_value(object())
