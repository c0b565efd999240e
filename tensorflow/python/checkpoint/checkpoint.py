"""`tf.train.Checkpoint`."""

from __future__ import annotations

import contextlib
import os
import posixpath
import weakref
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.checkpoint import object_graph, restoration, saving, state_file
from tensorflow.python.checkpoint.options import CheckpointOptions
from tensorflow.python.checkpoint.status import LoadStatus
from tensorflow.python.devices.placement import on_device
from tensorflow.python.files import gfile, staging
from tensorflow.python.files.paths import Path, to_text
from tensorflow.python.framework import dtypes
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.name_scope import name_scope
from tensorflow.python.framework.trace_state import init_scope, inside_function
from tensorflow.python.trackable.autotrackable import AutoTrackable
from tensorflow.python.trackable.base import Trackable, TrackableFunction
from tensorflow.python.variables.variable import Variable


def _require_trackable(value: Any, name: str) -> Any:
    value = value() if isinstance(value, weakref.ref) else value
    if not isinstance(value, Trackable):
        raise ValueError(
            f"`Checkpoint` was expecting {name} to be a trackable object, such as a variable, a "
            f"module or a list of them, but got {value!r}."
        )
    return value


def _at_once_unless_in_function() -> Any:
    """A session's variables hold their values themselves, so its graph needs no ops for this."""
    return contextlib.nullcontext() if inside_function() else _core.TraceScope(None)


class Checkpoint(AutoTrackable):
    """Saves and restores the state of the objects that are given by keyword or set as attributes.

    Values are matched by the names that lead to them. With `root`, those start at that object,
    which for this purpose has the keyword arguments as further children.
    """

    _root: Any = None
    _save_counter: Any = None

    def __init__(self, root: Any = None, **kwargs: Any) -> None:
        if root is not None:
            root = vars(self)["_root"] = kwargs["root"] = _require_trackable(root, "root")
            vars(self)["_save_counter"] = root._lookup_dependency("save_counter")
        for name, value in sorted(kwargs.items()):
            setattr(self, name, value() if isinstance(value, weakref.ref) else value)
            if not (isinstance(value, tuple) and not value):
                _require_trackable(getattr(self, name), name)
            existing = None if root is None else root._lookup_dependency(name)
            if existing is not None and existing is not getattr(self, name):
                raise ValueError(f"`root` already has another child named {name!r}.")

    @property
    def _top(self) -> Any:
        return self if self._root is None else self._root

    def _children_of(self, obj: Any) -> dict[str, Any]:
        children = object_graph.children_of(obj)
        if obj is self._root:
            for name, child in self._unconditional_dependency_names.items():
                if not isinstance(child, TrackableFunction):
                    children.setdefault(name, child)
        return children

    @property
    def save_counter(self) -> Any:
        """The int64 variable that counts the calls of `save`, and is saved itself."""
        if self._save_counter is None:
            with init_scope(), name_scope(""):
                counter = Variable(0, trainable=False, name="save_counter", dtype=dtypes.int64)
            vars(self)["_save_counter"] = counter
            self._track_trackable(counter, "save_counter", overwrite=True)
            self._top._handle_deferred_dependencies("save_counter", counter)
        return self._save_counter

    def _write(self, prefix: Any, options: CheckpointOptions) -> None:
        with _at_once_unless_in_function(), on_device(options.experimental_io_device):
            skip_slots = options.experimental_skip_slot_variables
            graph = object_graph.ObjectGraph(self._top, self._children_of, skip_slots)
            saving.write(prefix, graph, options.experimental_sharding_callback)

    def write(self, file_prefix: Any, options: CheckpointOptions | None = None) -> Any:
        """Writes a checkpoint at exactly this prefix, and returns it. It works in `tf.function`.

        One that is already there stays until the new one is complete and on disk.
        """
        options = options or CheckpointOptions()
        if not inside_function() or isinstance(file_prefix, os.PathLike):
            file_prefix = to_text(file_prefix)
        self._write(file_prefix, options)
        options._announce(file_prefix)
        return convert_to_tensor(file_prefix) if inside_function() else file_prefix

    def _count_save(self) -> int:
        if inside_function():
            raise NotImplementedError(
                "A checkpoint cannot be numbered and listed from inside a tf.function. "
                "Call `Checkpoint.write` there."
            )
        with _core.TraceScope(None):
            return int(self.save_counter.assign_add(1))

    def save(self, file_prefix: Path, options: CheckpointOptions | None = None) -> str:
        """Writes "<file_prefix>-<save_counter>", lists it as the latest, and returns its prefix."""
        options = options or CheckpointOptions()
        prefix = f"{to_text(file_prefix)}-{self._count_save()}"
        self._write(prefix, options)
        state_file.record(posixpath.dirname(prefix), [prefix])
        options._announce(prefix)
        return prefix

    def read(self, save_path: Path | None, options: CheckpointOptions | None = None) -> LoadStatus:
        """Restores what `write` wrote. It is `restore` without the making of `save_counter`."""
        if save_path is None:
            return LoadStatus()
        options = options or CheckpointOptions()
        with _at_once_unless_in_function(), on_device(options.experimental_io_device):
            skip_slots = options.experimental_skip_slot_variables
            return restoration.restore(self._top, save_path, self._children_of, skip_slots)

    def restore(
        self, save_path: Path | None, options: CheckpointOptions | None = None
    ) -> LoadStatus:
        """Restores from a prefix, or a saved model's directory. Returns a status to make checks on.

        Existing objects are restored now, and others as they are attached. If the files are damaged
        or do not fit, no variable changes.
        """
        if save_path is not None and gfile.isdir(save_path):
            staging.recover(save_path, "saved_model")
            names = ("saved_model.pb", "saved_model.pbtxt")
            if any(gfile.exists(gfile.join(save_path, name)) for name in names):
                save_path = gfile.join(save_path, "variables", "variables")
        status = self.read(save_path, options)
        self.save_counter  # noqa: B018 (Making it restores it.)
        return status

    def sync(self) -> None:
        """Waits for saves that are under way. There are none, as each ends before it returns."""
