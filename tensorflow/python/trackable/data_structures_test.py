import collections
import copy
import json
import operator
import pickle

import pytest

from tensorflow.python.trackable.autotrackable import AutoTrackable
from tensorflow.python.trackable.data_structures import ListWrapper, NoDependency, wrap_or_unwrap

Pair = collections.namedtuple("Pair", "weights count")

LIST_ACTIONS = [
    lambda x: x.append(4),
    lambda x: x.extend(x),
    lambda x: x.insert(1, [9]),
    lambda x: x.pop(0),
    lambda x: x.remove(1),
    lambda x: x.sort(key=operator.neg),
    lambda x: x.reverse(),
    lambda x: x.clear(),
    lambda x: operator.setitem(x, -1, 7),
    lambda x: operator.setitem(x, slice(1), iter([7, 8])),
    lambda x: operator.delitem(x, slice(2)),
    lambda x: operator.iadd(x, (5,)) is x,
    lambda x: operator.imul(x, 2) is x,
    lambda x: ([0] + x + x, 2 * x, x[::-1], x < [4], 1 in x, x.index(2), list(reversed(x))),
]
DICT_ACTIONS = [
    lambda x: x.update({"c": 3}, d=[4]),
    lambda x: x.setdefault("c", []).append(1),
    lambda x: (x.pop("a"), x.pop("z", None)),
    lambda x: x.popitem(),
    lambda x: x.clear(),
    lambda x: operator.delitem(x, "b"),
    lambda x: operator.ior(x, {"a": 0}) is x,
    lambda x: ({**x}, dict(x), x | {"c": 1}, {"c": 1} | x, x.get("z", 5), list(x.items())),
]


@pytest.mark.parametrize(
    ("start", "action"),
    [([3, 1, 2], action) for action in LIST_ACTIONS]
    + [({"b": 1, "a": 2}, action) for action in DICT_ACTIONS],
)
def test_wrappers_act_as_the_built_in_types(start, action):
    expected, original = start.copy(), start.copy()
    wrapper = wrap_or_unwrap(original)
    assert action(wrapper) == action(expected)
    # The base class's own method sees what C code sees.
    assert type(start).__eq__(wrapper, expected)
    assert wrapper == original == expected
    assert json.dumps(wrapper) == json.dumps(expected)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
@pytest.mark.parametrize(
    "value", [[1, [2]], {"a": [1]}, collections.OrderedDict(a=[1]), ([1], 2), Pair([1], 2)], ids=str
)
def test_copies(value, clone):
    wrapper = wrap_or_unwrap(copy.deepcopy(value))
    duplicate = clone(wrapper)
    assert type(duplicate) is type(wrapper) and isinstance(duplicate, type(value))
    assert duplicate == value and duplicate is not wrapper
    assert list(duplicate._trackable_children()) == list(wrapper._trackable_children()) != []


def test_cycles_survive_a_deep_copy():
    root = AutoTrackable()
    root.items = [root]
    root.items.append({"items": root.items})
    items = copy.deepcopy(root.items)
    assert items[0].items is items[1]["items"] is items is not root.items


def test_names_of_children():
    a = AutoTrackable()
    assert wrap_or_unwrap([1, a, NoDependency(AutoTrackable())])._trackable_children() == {"1": a}
    assert wrap_or_unwrap({"k": a, 2: [3]})._trackable_children() == {"k": a}
    pair = wrap_or_unwrap(Pair(a, 2))
    assert pair._trackable_children() == {"weights": a, "0": a}
    assert (pair.weights, pair.count, pair._replace(count=3)) == (a, 2, Pair(a, 3))
    assert hash(pair) == hash((a, 2))


def test_what_stays_unwrapped():
    for value in ((1, ("a",)), {1}, collections.defaultdict(list), ListWrapper([])):
        assert wrap_or_unwrap(value) is value


@pytest.mark.parametrize(
    "spoil",
    [
        lambda wrapper, original: wrapper.insert(0, 1),
        lambda wrapper, original: wrapper.reverse(),
        lambda wrapper, original: operator.setitem(wrapper, 0, AutoTrackable()),
        lambda wrapper, original: original.append(AutoTrackable()),
    ],
)
def test_a_list_that_could_not_be_restored_is_not_saved(spoil):
    original = [AutoTrackable(), 1]
    wrapper = wrap_or_unwrap(original)
    wrapper[1] = 2
    wrapper.pop()
    wrapper.append(AutoTrackable())
    assert list(wrapper._trackable_children()) == ["0", "1"]
    spoil(wrapper, original)
    assert list(wrapper) == original
    with pytest.raises(ValueError, match="Unable to save"):
        wrapper._trackable_children()


def test_a_dictionary_that_could_not_be_restored_is_not_saved():
    original = {}
    changed = wrap_or_unwrap(original)
    original["a"] = AutoTrackable()
    assert changed["a"] is original["a"]
    for wrapper in (changed, wrap_or_unwrap({1: AutoTrackable()})):
        with pytest.raises(ValueError, match="Unable to save"):
            wrapper._trackable_children()
