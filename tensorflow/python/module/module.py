"""`tf.Module`: a named holder of variables and of other modules."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator
from typing import Any

from tensorflow.python.framework.name_scope import name_scope
from tensorflow.python.structure import kinds, nest
from tensorflow.python.trackable.autotrackable import AutoTrackable
from tensorflow.python.variables.variable import Variable


def camel_to_snake(name: str) -> str:
    """Turns `MyLSTMCell` into `my_lstm_cell`."""
    word_start = r"(?<=[a-z0-9])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])"
    return re.sub(word_start, "_", name).lower()


def _leaves(value: Any, path: nest.Path, expand_composites: bool) -> Iterator[tuple[Any, Any]]:
    """Flattens with paths. A variable or a module stays whole, even if it is a composite."""
    is_whole = isinstance(value, (Variable, Module))
    kind = None if is_whole else kinds.kind_of(value, expand_composites)
    if kind is None or kind is kinds.COMPOSITE_SPEC:
        yield path, value
    elif kind is kinds.COMPOSITE:
        yield from _leaves(kind.children(value)[0], path, expand_composites)
    else:
        for key, child in zip(kind.keys(value), kind.children(value)):
            yield from _leaves(child, (*path, key), expand_composites)


class Module(AutoTrackable):
    """The base class of layers and models.

    A module finds the variables and modules in its attributes, also inside lists, tuples and
    dictionaries, and gives those made under its `name_scope` a common prefix.
    """

    # The attributes that `_flatten` does not look into.
    _TF_MODULE_IGNORED_PROPERTIES = frozenset(
        (
            "_self_unconditional_dependency_names",
            "_self_unconditional_deferred_dependencies",
            "_self_name_based_restores",
        )
    )

    def __init__(self, name: str | None = None) -> None:
        if name is None:
            name = camel_to_snake(type(self).__name__)
        elif not (isinstance(name, str) and name.isascii() and name.isidentifier()):
            raise ValueError(
                f"{name!r} is not a valid module name. "
                "Module names must be valid Python identifiers."
            )
        self._name = name
        with name_scope(name) as scope_name:
            self._scope_name = scope_name

    @property
    def name(self) -> str:
        """The name given to the constructor, or else one made from the class's."""
        return self._name

    @property
    def name_scope(self) -> Any:
        """A `tf.name_scope` that enters this module's own scope, from wherever it is used."""
        return name_scope(self._scope_name)

    @property
    def variables(self) -> tuple[Any, ...]:
        """Every variable: this module's by attribute name, and then those of its submodules."""
        return tuple(
            self._flatten(predicate=lambda leaf: isinstance(leaf, Variable), expand_composites=True)
        )

    def _variables_where(self, trainable: bool) -> tuple[Any, ...]:
        def wanted(leaf: Any) -> bool:
            return isinstance(leaf, Variable) and bool(leaf.trainable) == trainable

        return tuple(self._flatten(predicate=wanted, expand_composites=True))

    @property
    def trainable_variables(self) -> tuple[Any, ...]:
        """The trainable ones among `variables`."""
        return self._variables_where(trainable=True)

    @property
    def non_trainable_variables(self) -> tuple[Any, ...]:
        """The other ones among `variables`."""
        return self._variables_where(trainable=False)

    @property
    def submodules(self) -> tuple[Module, ...]:
        """Every module that can be reached from this one."""
        return tuple(self._flatten(predicate=lambda leaf: isinstance(leaf, Module)))

    def _flatten(
        self,
        recursive: bool = True,
        predicate: Callable[[Any], bool] | None = None,
        attribute_traversal_key: Callable[[str], Any] | None = None,
        with_path: bool = False,
        expand_composites: bool = False,
    ) -> Iterator[Any]:
        """Yields the leaves of the attributes that satisfy `predicate`, then the submodules'.

        Attributes go in sorted order, by `attribute_traversal_key` if given. Each leaf comes
        once, unless `with_path` asks for a `(path, leaf)` pair for every way to reach it.
        """
        # Holds on to the leaves, so that no identity is used twice.
        seen: dict[int, Any] = {id(self): self}

        def visit(module: Module, path: nest.Path, ancestors: tuple[int, ...]) -> Iterator[Any]:
            submodules = []
            for leaf_path, leaf in module._attribute_leaves(
                path, attribute_traversal_key, expand_composites
            ):
                if not with_path:
                    if id(leaf) in seen:
                        continue
                    seen[id(leaf)] = leaf
                if predicate is None or predicate(leaf):
                    yield (leaf_path, leaf) if with_path else leaf
                if isinstance(leaf, Module):
                    submodules.append((leaf_path, leaf))
            if recursive and id(module) not in ancestors:
                for submodule_path, submodule in submodules:
                    yield from visit(submodule, submodule_path, (*ancestors, id(module)))

        return visit(self, (), ())

    def _attribute_leaves(
        self, path: nest.Path, order: Callable[[str], Any] | None, expand_composites: bool
    ) -> list[tuple[Any, Any]]:
        attributes = vars(self)
        leaves: list[tuple[Any, Any]] = []
        for name in sorted(attributes, key=order):
            if name in self._TF_MODULE_IGNORED_PROPERTIES:
                continue
            value = attributes[name]
            if kinds.KINDS[type(value)] is None:
                leaves.append(((*path, name), value))
                continue
            try:
                leaves += _leaves(value, (*path, name), expand_composites)
            except TypeError as error:
                raise ValueError(f"Error processing property {name!r} of {value!r}") from error
        return leaves

    @classmethod
    def with_name_scope(cls, method: Callable[..., Any]) -> Callable[..., Any]:
        """Decorates a method so that it runs inside the module's name scope."""

        @functools.wraps(method)
        def scoped(self: Module, *args: Any, **kwargs: Any) -> Any:
            with self.name_scope:
                return method(self, *args, **kwargs)

        return scoped
