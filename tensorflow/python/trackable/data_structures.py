"""Lists, dictionaries and tuples that are nodes of the object graph.

The wrapper of a list or dictionary shares its contents with the original, as the attribute would
have if it had not been wrapped. It is also a real `list` or `dict` that holds a copy of them, for
C code that reads those directly. A change made through the original shows as a difference
between the two.
"""

from __future__ import annotations

import collections
import copy
import functools
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self

from tensorflow.python.structure import kinds
from tensorflow.python.trackable.base import SaveType, Trackable
from tensorflow.python.trackable.weights import GathersWeights


class NoDependency:
    """Assigning `NoDependency(value)` stores `value` as it is, without tracking it."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value


def _needs_wrapper(value: Any) -> bool:
    if type(value) in (list, dict, collections.OrderedDict):
        return True
    return kinds.KINDS[type(value)] in (kinds.BUILT_IN_SEQUENCE, kinds.NAMED_TUPLE) and any(
        isinstance(item, (Trackable, NoDependency)) or _needs_wrapper(item) for item in value
    )


def wrap_or_unwrap(value: Any) -> Any:
    """Wraps a plain list or dictionary, or a tuple that may hold state; opens a `NoDependency`."""
    if type(value) is NoDependency:
        return value.value
    if not _needs_wrapper(value) or isinstance(value, Trackable):
        return value
    if isinstance(value, tuple):
        return _TupleWrapper(value)
    return ListWrapper(value) if isinstance(value, list) else _DictWrapper(value)


def sticky_attribute_assignment(trackable: Trackable, name: str, value: Any) -> Any:
    """Makes `value` the child `name` of `trackable` if it can be, and returns what to store."""
    stored = wrap_or_unwrap(value)
    if isinstance(stored, Trackable) and type(value) is not NoDependency:
        trackable._track_trackable(stored, name, overwrite=True)
    elif name in vars(trackable):
        trackable._unconditional_dependency_names.pop(name, None)
    return stored


def _holds_state(value: Any) -> bool:
    """Whether there is a trackable in `value`, other than containers."""
    if kinds.KINDS[type(value)] is None:
        return isinstance(value, Trackable)
    if isinstance(value, (list, tuple, dict)):
        return any(map(_holds_state, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Trackable)


class TrackableDataStructure(GathersWeights, Trackable):
    """The base of containers whose trackable elements are their children."""

    # Tells `tf.nest` to treat this as it treats `__wrapped__`.
    _is_structure_wrapper = True
    __wrapped__: Any
    # Why the contents can no longer be matched with a checkpoint's, if that is so.
    _self_obstacle: str | None = None
    # By identity, the elements that came inside a `NoDependency`.
    _self_untracked: tuple[Any, ...] = ()

    def _named_values(self) -> Iterable[tuple[Any, Any]]:
        """Returns each element after its name as a child."""
        raise NotImplementedError

    def _refresh(self) -> None:
        """Takes over any change that was made through the original."""

    def _track_value(self, value: Any, name: Any) -> Any:
        """Returns what to store for a new element, having restored it if that was pending."""
        stored = wrap_or_unwrap(value)
        if isinstance(stored, Trackable):
            if type(value) is NoDependency:
                self._self_untracked += (stored,)
            else:
                self._handle_deferred_dependencies(name, stored)
        return stored

    @property
    def _unconditional_dependency_names(self) -> dict[str, Any]:
        untracked = set(map(id, self._self_untracked))
        return {
            name: value
            for name, value in self._named_values()
            if isinstance(value, Trackable) and id(value) not in untracked
        }

    def _trackable_children(
        self, save_type: str = SaveType.CHECKPOINT, cache: Any = None, **kwargs: Any
    ) -> dict[str, Any]:
        children = self._unconditional_dependency_names
        obstacle = self._self_obstacle
        if any(not isinstance(name, str) and _holds_state(children[name]) for name in children):
            obstacle = "a key that is not a string leads to a trackable object"
        if obstacle and _holds_state(self):
            raise ValueError(
                f"Unable to save the object {self}: {obstacle}, so it could not be restored. "
                "If it need not be saved, keep it in an object that is not trackable."
            )
        return {name: child for name, child in children.items() if isinstance(name, str)}

    def _note_outside_change(self) -> None:
        self._self_obstacle = "it was changed through the original, not through the attribute"

    def _wrap_alike(self, value: Any) -> Any:
        """A new wrapper of this kind."""
        return type(self)(value)  # type: ignore[call-arg]

    def __copy__(self) -> Self:
        duplicate = self._wrap_alike(copy.copy(self.__wrapped__))
        duplicate._self_obstacle = self._self_obstacle
        duplicate._self_untracked = self._self_untracked
        return duplicate

    # The contents travel as state, which is set after the object exists, so cycles survive.
    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        self._refresh()
        return type(self), (), (self.__wrapped__, self._state())

    def _state(self) -> dict[str, Any]:
        return {"_self_obstacle": self._self_obstacle, "_self_untracked": self._self_untracked}


def _forward(cls: type, names: str, make_method: Callable[[str], Any]) -> None:
    for name in names.split():
        setattr(cls, name, make_method(name))


def _reader(name: str) -> Callable[..., Any]:
    """Makes a method that answers from the original container."""

    def method(self: Any, *args: Any) -> Any:
        return getattr(self.__wrapped__, name)(*args)

    return method


def _binary(name: str) -> Callable[..., Any]:
    """Makes an operator that works on the originals of both operands."""

    def method(self: Any, other: Any) -> Any:
        if isinstance(other, TrackableDataStructure):
            other = other.__wrapped__
        return getattr(self.__wrapped__, name)(other)

    return method


def _identical(first: Iterable[Any], second: Iterable[Any]) -> bool:
    return all(map(operator.is_, first, second))


class ListWrapper(TrackableDataStructure, list[Any]):
    """A list whose children are named by position.

    It can be saved as long as no trackable element has moved or been replaced: a restoration
    that waits for elements to be added would otherwise give them the wrong values.
    """

    _object_identifier = "trackable_list_wrapper"

    def __init__(self, wrapped_list: Iterable[Any] = ()) -> None:
        items = wrapped_list if type(wrapped_list) is list else list(wrapped_list)
        self.__wrapped__ = items
        items[:] = [self._track_value(item, str(index)) for index, item in enumerate(items)]
        list.__init__(self, items)

    def _refresh(self) -> None:
        items = self.__wrapped__
        if len(items) != list.__len__(self) or not _identical(items, list.__iter__(self)):
            self._note_outside_change()
            list.__init__(self, items)

    def _named_values(self) -> Iterable[tuple[Any, Any]]:
        return ((str(index), item) for index, item in enumerate(self))

    def _rearrange(self, method: str, *args: Any, **kwargs: Any) -> Any:
        """Runs a method of `list` that may move, drop or add any elements."""
        self._refresh()
        items = self.__wrapped__
        before = items.copy()
        result = getattr(items, method)(*args, **kwargs)
        known = set(map(id, before))
        for index, item in enumerate(items):
            if id(item) not in known:
                items[index] = self._track_value(item, str(index))
        for index, item in enumerate(before):
            if (index >= len(items) or items[index] is not item) and _holds_state(item):
                self._note_move()
        list.__init__(self, items)
        return self if result is items else result

    def _note_move(self) -> None:
        self._self_obstacle = "a trackable element was replaced, deleted or moved"

    def append(self, value: Any) -> None:
        """Adds an element at the end."""
        items = self.__wrapped__
        if len(items) != list.__len__(self):
            self._refresh()
        value = self._track_value(value, str(len(items)))
        items.append(value)
        list.append(self, value)

    def extend(self, values: Iterable[Any]) -> None:
        """Adds elements at the end."""
        for value in list(values):
            self.append(value)

    def __iadd__(self, values: Iterable[Any]) -> Self:  # type: ignore[misc]
        self.extend(values)
        return self

    def __setitem__(self, key: Any, value: Any) -> None:
        items = self.__wrapped__
        if isinstance(key, slice) or len(items) != list.__len__(self):
            self._rearrange("__setitem__", key, value)
            return
        if items[key] is not value and _holds_state(items[key]):
            self._note_move()
        items[key] = self._track_value(value, str(operator.index(key) % len(items)))
        list.__setitem__(self, key, items[key])

    def __iter__(self) -> Iterator[Any]:
        self._refresh()
        return iter(self.__wrapped__)

    def __radd__(self, other: Any) -> Any:
        return other + self.__wrapped__ if isinstance(other, list) else NotImplemented

    def __repr__(self) -> str:
        return f"ListWrapper({self.__wrapped__!r})"

    def __setstate__(self, state: tuple[list[Any], dict[str, Any]]) -> None:
        self.__wrapped__ = state[0]
        list.__init__(self, state[0])
        vars(self).update(state[1])


def _rearranger(name: str) -> Callable[..., Any]:
    def method(self: ListWrapper, *args: Any, **kwargs: Any) -> Any:
        return self._rearrange(name, *args, **kwargs)

    return method


_forward(ListWrapper, "__getitem__ __len__ __contains__ __reversed__ count index copy", _reader)
_forward(ListWrapper, "__eq__ __ne__ __lt__ __le__ __gt__ __ge__ __add__ __mul__ __rmul__", _binary)
_forward(ListWrapper, "__delitem__ __imul__ clear insert pop remove reverse sort", _rearranger)


class _Proxy(TrackableDataStructure):
    """A wrapper that passes for the class it wraps, such as an `OrderedDict` or a named tuple."""

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.__wrapped__)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.__wrapped__, name)


class _DictWrapper(_Proxy, dict[Any, Any]):
    """A dictionary whose children are named by their keys."""

    _object_identifier = "trackable_dict_wrapper"

    def __init__(self, value: Any = None) -> None:
        shared = type(value) in (dict, collections.OrderedDict)
        self.__wrapped__ = value if shared else dict(value or ())
        self.update(self.__wrapped__)

    def _refresh(self) -> None:
        items = self.__wrapped__
        if len(items) != dict.__len__(self) or any(
            dict.get(self, key, self) is not value for key, value in items.items()
        ):
            self._note_outside_change()
            dict.clear(self)
            dict.update(self, items)

    def _named_values(self) -> Iterable[tuple[Any, Any]]:
        self._refresh()
        return self.__wrapped__.items()

    def __setitem__(self, key: Any, value: Any) -> None:
        value = self.__wrapped__[key] = self._track_value(value, key)
        dict.__setitem__(self, key, value)

    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    def pop(self, key: Any, *default: Any) -> Any:
        """Removes a key and returns its value."""
        dict.pop(self, key, None)
        return self.__wrapped__.pop(key, *default)

    def popitem(self, *args: Any, **kwargs: Any) -> tuple[Any, Any]:
        """Removes a key and returns it with its value."""
        key, value = self.__wrapped__.popitem(*args, **kwargs)
        dict.pop(self, key, None)
        return key, value

    def clear(self) -> None:
        """Removes every key."""
        self.__wrapped__.clear()
        dict.clear(self)

    def setdefault(self, key: Any, default: Any = None) -> Any:
        """Returns a key's value, having added the key if it was missing."""
        if key not in self:
            self[key] = default
        return self[key]

    def update(self, *args: Any, **kwargs: Any) -> None:
        """Adds or replaces several keys."""
        for key, value in dict(*args, **kwargs).items():
            self[key] = value

    def __ior__(self, other: Any) -> Self:  # type: ignore[misc]
        self.update(other)
        return self

    def __repr__(self) -> str:
        return f"DictWrapper({self.__wrapped__!r})"

    def __str__(self) -> str:
        return str(self.__wrapped__)

    def __setstate__(self, state: tuple[dict[Any, Any], dict[str, Any]]) -> None:
        self.__wrapped__ = state[0]
        dict.update(self, state[0])
        vars(self).update(state[1])


_forward(_DictWrapper, "__getitem__ __len__ __contains__ __iter__ __reversed__", _reader)
_forward(_DictWrapper, "get keys values items copy", _reader)
_forward(_DictWrapper, "__eq__ __ne__ __or__ __ror__", _binary)


class _TupleWrapper(_Proxy, tuple[Any, ...]):
    """A tuple whose children are named by position and, for a named tuple, by field too."""

    _object_identifier = "trackable_tuple_wrapper"

    def __new__(cls, original_wrapped_tuple: Iterable[Any] = ()) -> Self:
        original = original_wrapped_tuple
        items = tuple(original)
        if hasattr(original, "_make"):
            cls = _named_tuple_wrapper(original.__class__)
        self = tuple.__new__(cls, map(wrap_or_unwrap, items))
        self.__wrapped__ = original._make(self) if hasattr(original, "_make") else tuple(self)
        self._self_untracked = tuple(item.value for item in items if type(item) is NoDependency)
        return self

    def _wrap_alike(self, value: Any) -> Any:
        return _TupleWrapper(value)

    def __getattribute__(self, name: str) -> Any:
        # A field wins over an attribute of ours with the same name, such as `weights`.
        if not name.startswith("_") and name in getattr(self.__wrapped__, "_fields", ()):
            return getattr(self.__wrapped__, name)
        return super().__getattribute__(name)

    def _named_values(self) -> Iterable[tuple[Any, Any]]:
        yield from zip(getattr(self.__wrapped__, "_fields", ()), self)
        yield from ((str(index), item) for index, item in enumerate(self))

    def __repr__(self) -> str:
        return f"_TupleWrapper({self.__wrapped__!r})"

    def __str__(self) -> str:
        return str(self.__wrapped__)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return _TupleWrapper, (self.__wrapped__,), self._state()


@functools.lru_cache(maxsize=256)
def _named_tuple_wrapper(named_tuple: type) -> Any:
    """Libraries rebuild a named tuple `x` as `type(x)(*fields)`, which this class makes work."""

    class _NamedTupleWrapper(_TupleWrapper):
        def __new__(cls, *args: Any, **kwargs: Any) -> Any:
            return named_tuple(*args, **kwargs)

    return _NamedTupleWrapper
