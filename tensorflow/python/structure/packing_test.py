"""A packer builds what `pack_sequence_as` does."""

import collections

import pytest

from tensorflow.python.structure import packing

Point = collections.namedtuple("Point", "x y")


@pytest.mark.parametrize(
    ("structure", "expected"),
    [
        (None, 0),
        ([None, None], [0, 1]),
        ({"b": None, "a": (None, [None])}, {"b": 2, "a": (0, [1])}),
        ((Point(None, {}), None), (Point(0, {}), 1)),
        (collections.OrderedDict(z=None, y=None), collections.OrderedDict(z=1, y=0)),
    ],
    ids=repr,
)
def test_each_call_builds_a_new_structure_in_the_original_order(structure, expected):
    pack = packing.packer(structure)
    leaves = list(range(repr(structure).count("None")))
    assert repr(pack(leaves)) == repr(expected)
    assert structure is None or pack(leaves) is not pack(leaves)
