import types

import pytest

from tensorflow.python.trackable import base
from tensorflow.python.trackable.autotrackable import AutoTrackable
from tensorflow.python.trackable.data_structures import NoDependency


def test_children_follow_attributes():
    root, a, b = AutoTrackable(), AutoTrackable(), AutoTrackable()
    root.second, root.first, root.number = a, a, 3
    root.second = b
    assert list(root._trackable_children().items()) == [("second", b), ("first", a)]
    assert [tuple(child) for child in root._checkpoint_dependencies] == [
        ("second", b),
        ("first", a),
    ]
    del root.first
    root.second = None
    assert root._trackable_children() == {}


def test_tracking_can_be_turned_off():
    class Holder(AutoTrackable):
        @base.no_automatic_dependency_tracking
        def hide(self):
            self.hidden = []

    root = Holder()
    root.hide()
    root.skipped = NoDependency([])
    root.seen = []
    assert type(root.hidden) is type(root.skipped) is list
    assert list(root._trackable_children()) == ["seen"]


def test_tracking_by_hand():
    root, child = base.Trackable(), base.Trackable()
    assert root._track_trackable(child, "a") is root._lookup_dependency("a") is child
    with pytest.raises(ValueError, match="already tracked"):
        root._track_trackable(base.Trackable(), "a")
    with pytest.raises(TypeError, match="Trackable"):
        root._track_trackable(1, "b")


def test_waiting_restorations_run_once_when_the_child_arrives():
    root, restored = AutoTrackable(), []
    root.items, root.table = [], {}
    for parent, name in ((root, "a"), (root.items, "1"), (root.table, "k")):
        parent._deferred_dependencies[name] = [types.SimpleNamespace(restore=restored.append)]
    children = [AutoTrackable() for _ in range(3)]
    root.a = children[0]
    root.a = AutoTrackable()
    root.items += [AutoTrackable(), children[1]]
    root.table["k"] = children[2]
    assert restored == children


def test_functions_are_children_only_in_saved_models():
    class Model(AutoTrackable):
        method = base.TrackableFunction()

        @property
        def costly(self):
            raise AssertionError("properties must not run")

    model = Model()
    model.attached = base.TrackableFunction()
    assert model._trackable_children("checkpoint") == {}
    assert list(model._trackable_children("savedmodel")) == ["attached", "method"]
