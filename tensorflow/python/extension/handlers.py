"""The decorators with which users make public functions handle their own types."""

from __future__ import annotations

import inspect
import typing
from collections.abc import Callable, Mapping
from typing import Any

from tensorflow.python.extension.fields import UNIONS
from tensorflow.python.framework import dispatch
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.introspection import signature_of
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.variables.variable import Variable

Function = Callable[..., Any]

# For each function behind an operator, the method that Python calls on the right operand.
_REFLECTIONS = {
    "add": "__radd__",
    "subtract": "__rsub__",
    "multiply": "__rmul__",
    "truediv": "__rtruediv__",
    "floordiv": "__rfloordiv__",
    "floormod": "__rmod__",
    "pow": "__rpow__",
    "matmul": "__rmatmul__",
    "logical_and": "__rand__",
    "logical_or": "__ror__",
    "logical_xor": "__rxor__",
    "less": "__gt__",
    "less_equal": "__ge__",
    "greater": "__lt__",
    "greater_equal": "__le__",
}

_elementwise_types: set[tuple[Any, ...]] = set()


def _composite_classes(annotation: Any) -> set[type]:
    """Those that an annotation mentions. Raises `ValueError` if dispatch cannot check it."""
    origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in UNIONS or (origin is list and parts):
        return set().union(*map(_composite_classes, parts))
    if annotation is not None and (origin or not isinstance(annotation, type)):
        raise ValueError(
            f"Type annotation {annotation} is not currently supported by dispatch. Supported "
            "annotations are classes, List[...] and Union[...]."
        )
    return {annotation} if annotation and issubclass(annotation, CompositeTensor) else set()


def _fits(value: Any, annotation: Any) -> bool:
    origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in UNIONS:
        return any(_fits(value, part) for part in parts)
    if origin is list:
        return isinstance(value, (list, tuple)) and all(_fits(item, parts[0]) for item in value)
    return isinstance(value, annotation or type(None))


def _reflect(api: Function, kind: type) -> None:
    """Makes the operator of a tensor call `api` when its right operand is a `kind`.

    Tensors give that operand a turn, which costs their other operations nothing.
    """
    method = _REFLECTIONS[api.__name__]
    if any(method in vars(base) for base in kind.__mro__[:-1]):
        return

    def reflected(self: Any, left: Any) -> Any:
        return api(left, self) if isinstance(left, (Tensor, Variable)) else NotImplemented

    setattr(kind, method, reflected)


def _register(api: Function, expected: Mapping[Any, Any], target: Function) -> None:
    """Sends to `target` the calls whose arguments, by name or position, are of `expected` types."""
    signature = inspect.signature(api)
    names = list(signature.parameters)
    if unknown := [key for key in expected if key not in (*names, *range(len(names)))]:
        raise ValueError(f"{api.__name__} has no parameter {unknown[0]!r}.")
    by_name = {names[key] if isinstance(key, int) else key: v for key, v in expected.items()}

    def handler(*args: Any, **kwargs: Any) -> Any:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        if all(_fits(bound.arguments[name], kind) for name, kind in by_name.items()):
            return target(*args, **kwargs)
        return NotImplemented

    for kind in set().union(*map(_composite_classes, by_name.values())):
        dispatch.register(api, kind, handler, is_users=True)
    if api.__name__ in _REFLECTIONS and names[1] in by_name:
        for kind in _composite_classes(by_name[names[1]]):
            _reflect(api, kind)


def _with_parameters_of(api: Function, target: Function) -> Function:
    """Checks that `target` can stand for `api`. It may leave out the parameter `name`."""
    signature, own = inspect.signature(api), signature_of(target).parameters
    if [p.kind for p in own.values()] == [
        inspect.Parameter.VAR_POSITIONAL,
        inspect.Parameter.VAR_KEYWORD,
    ] or list(own) == list(signature.parameters):
        return target
    if list(own) != [name for name in signature.parameters if name != "name"]:
        raise ValueError(
            f"Dispatch function's signature {list(own)} does not match API's signature "
            f"{list(signature.parameters)}."
        )

    def without_name(*args: Any, **kwargs: Any) -> Any:
        arguments = signature.bind(*args, **kwargs).arguments
        return target(**{key: value for key, value in arguments.items() if key != "name"})

    return without_name


def dispatch_for_api(api: Function, *signatures: Mapping[Any, Any]) -> Function:
    """Returns a decorator whose function replaces `api` for arguments of certain types.

    Each signature maps parameters to a class, or to a `Union` or `List` of such. Without any, the
    decorated function's annotations are the signature.
    """
    if not getattr(api, "__module__", "").startswith("tensorflow."):
        raise ValueError(f"{api} does not support dispatch.")
    if not all(isinstance(signature, Mapping) for signature in signatures):
        raise TypeError("signatures must be dictionaries from parameter names to annotations.")

    def decorate(target: Function) -> Function:
        if not callable(target):
            raise TypeError(f"Expected a function to dispatch to, but got {target!r}.")
        adapted = _with_parameters_of(api, target)
        annotations = {} if signatures else typing.get_type_hints(target)
        annotations.pop("return", None)
        if not signatures and not annotations:
            raise ValueError("dispatch_for_api needs a signature, or a function with annotations.")
        for signature in signatures or [annotations]:
            _register(api, signature, adapted)
        return target

    return decorate


def _elementwise_target(api: Function, count: int, handler: Function) -> Function:
    def target(*args: Any, **kwargs: Any) -> Any:
        before, last, rest, kwargs = dispatch.split_arguments(api, count - 1, args, kwargs)
        if not rest and not kwargs:
            return handler(api, *before, last)
        return handler(lambda *operands: api(*operands, *rest, **kwargs), *before, last)

    return target


def _for_elementwise(apis: list[Function], **operand_types: Any) -> Function:
    kinds = tuple(operand_types.values())

    def decorate(handler: Function) -> Function:
        if kinds in _elementwise_types:
            raise ValueError(f"An elementwise handler has already been registered for {kinds}.")
        wanted = ["api_func", *operand_types]
        try:
            signature_of(handler).bind(*wanted)
        except TypeError:
            raise ValueError(f"An elementwise handler must take the arguments {wanted}.") from None
        for api in apis:
            _register(api, dict(enumerate(kinds)), _elementwise_target(api, len(kinds), handler))
        _elementwise_types.add(kinds)
        return handler

    return decorate


def dispatch_for_unary_elementwise_apis(x_type: Any) -> Function:
    """Returns a decorator for `handler(api_func, x)`, which then serves `tf.abs` and its kin."""
    # These two act on all the parts of any composite.
    structural = ("identity", "stop_gradient")
    apis = [api for api in dispatch.unary_elementwise_apis() if api.__name__ not in structural]
    return _for_elementwise(apis, x=x_type)


def dispatch_for_binary_elementwise_apis(x_type: Any, y_type: Any) -> Function:
    """Returns a decorator for `handler(api_func, x, y)`, which then serves `tf.add` and its kin."""
    return _for_elementwise(dispatch.binary_elementwise_apis(), x=x_type, y=y_type)
