import collections
import dataclasses
import types

import numpy as np
import pytest

from tensorflow.python.structure import nest
from tensorflow.python.trackable.data_structures import wrap_or_unwrap

Point = collections.namedtuple("Point", "y x")
Other = collections.namedtuple("Other", "y x")


@dataclasses.dataclass
class Custom:
    label: str
    value: object

    def __tf_flatten__(self):
        return self.label, (self.value,)

    @classmethod
    def __tf_unflatten__(cls, label, components):
        return cls(label, *components)


@dataclasses.dataclass
class LikeAttrs:
    b: object
    a: object = dataclasses.field(kw_only=True)
    __attrs_attrs__ = [
        types.SimpleNamespace(name=name, alias=name, kw_only=name == "a") for name in "ba"
    ]


# Each puts its two arguments where flattening finds them in that order.
CONTAINERS = {
    "list": lambda a, b: [a, [], [b]],
    "tuple": lambda a, b: ((a,), b),
    "dict": lambda a, b: {"z": b, "a": a},
    "ordered": lambda a, b: collections.OrderedDict(z=b, a=a),
    "default": lambda a, b: collections.defaultdict(list, z=b, a=a),
    "proxy": lambda a, b: types.MappingProxyType({"z": b, "a": a}),
    "named": Point,
    "deque": lambda a, b: collections.deque([a, b]),
    "custom": lambda a, b: Custom("static", [a, b]),
    "attrs": lambda a, b: LikeAttrs(a, a=b),
    "list wrapper": lambda a, b: wrap_or_unwrap([a, {"k": b}]),
    "dict wrapper": lambda a, b: wrap_or_unwrap(collections.OrderedDict(z=b, a=a)),
    "tuple wrapper": lambda a, b: wrap_or_unwrap(Point([a], b)),
}


@pytest.mark.parametrize("make", CONTAINERS.values(), ids=CONTAINERS)
def test_containers_keep_their_class_and_order(make):
    assert nest.is_nested(make(1, 2))
    assert nest.flatten(make(1, 2)) == [1, 2]
    assert repr(nest.pack_sequence_as(make(1, 2), [3, 4])) == repr(make(3, 4))
    assert repr(nest.map_structure(pow, make(2, 3), make(3, 2))) == repr(make(8, 9))


@pytest.mark.parametrize("leaf", [None, "text", b"bytes", {1, 2}, np.zeros(2), Point])
def test_leaves(leaf):
    assert not nest.is_nested(leaf)
    assert nest.flatten(leaf)[0] is leaf
    assert nest.pack_sequence_as(leaf, [5]) == nest.map_structure(lambda _: 5, leaf) == 5


def test_views_and_ranges_become_lists():
    assert nest.map_structure(str, (range(2), {"a": 1}.values())) == (["0", "1"], ["1"])


@pytest.mark.parametrize(
    ("a", "b", "checked", "unchecked"),
    [
        ([1], (1,), TypeError, None),
        (Point(1, 2), Other(1, 2), TypeError, None),
        (Point(1, 2), (1, 2), TypeError, None),
        ({"a": 1}, {"b": 1}, ValueError, None),
        ([1], [1, 2], ValueError, ValueError),
        ([1, [2]], [[1], 2], ValueError, ValueError),
        ({"a": 1}, collections.OrderedDict(a=2), None, None),
        (Point(1, 2), collections.namedtuple("Point", "y x")(3, 4), None, None),
        ([{"a": ([],)}], wrap_or_unwrap([{"a": ([],)}]), None, None),
    ],
)
def test_same_structure(a, b, checked, unchecked):
    for check_types, error in ((True, checked), (False, unchecked)):
        if error is None:
            nest.assert_same_structure(a, b, check_types)
        else:
            with pytest.raises(error, match="same nested structure"):
                nest.map_structure(max, a, b, check_types=check_types)


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: nest.pack_sequence_as([1, 2], [1]), ValueError),
        (lambda: nest.pack_sequence_as([1], [1, 2]), ValueError),
        (lambda: nest.pack_sequence_as(1, []), ValueError),
        (lambda: nest.pack_sequence_as([1], "a"), TypeError),
        (lambda: nest.flatten({1: 1, "a": 2}), TypeError),
        (lambda: nest.map_structure(str), ValueError),
        (lambda: nest.map_structure(1, [1]), TypeError),
        (lambda: nest.map_structure(str, [1], other=True), ValueError),
        (lambda: nest.flatten_up_to([1], 1), TypeError),
        (lambda: nest.flatten_up_to([1], [1, 2]), ValueError),
        (lambda: nest.flatten_up_to({"a": 1}, {"b": 1}, check_types=False), ValueError),
    ],
)
def test_bad_arguments(call, error):
    with pytest.raises(error):
        call()


def test_shallow_trees():
    shallow, deep = {"b": 0, "a": [0]}, {"a": [[1, 2]], "b": (3,)}
    assert nest.flatten_up_to(shallow, deep) == [[1, 2], (3,)]
    assert nest.map_structure_up_to(shallow, len, deep) == {"b": 1, "a": [2]}


def test_paths():
    expected = [(("a", "y"), 1), (("a", "x", 0), 2), (("b",), 3)]
    assert nest.flatten_with_tuple_paths({"b": 3, "a": Point(1, [2])}) == expected
