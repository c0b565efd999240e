"""The base of the built-in operators, which are composite tensors made of their parameters."""

from __future__ import annotations

import abc
from collections.abc import Sequence
from typing import Any, ClassVar

from tensorflow.python.debugging import assertions
from tensorflow.python.framework import raw, type_spec_registry
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.framework.type_spec import BatchableTypeSpec, type_spec_from_value
from tensorflow.python.linear_operators import shapes
from tensorflow.python.linear_operators.base import HINTS, LinearOperator
from tensorflow.python.ops import complex_ops, matrix_ops
from tensorflow.python.ops.cast_ops import cast
from tensorflow.python.structure import nest
from tensorflow.python.variables.variable import Variable


def parameter(value: Any, name: str, rank: int = 0, dtype: Any = None) -> Any:
    """Converts `value`, of at least `rank` axes. A variable stays one, to be read at each use."""
    is_deferred = isinstance(value, Variable) or (
        hasattr(value, "__tf_tensor__") and hasattr(value, "trainable")
    )
    value = value if is_deferred else convert_to_tensor(value, dtype)
    if dtype is not None and value.dtype != dtype:
        raise TypeError(f"`{name}` must have dtype {dtype}, but has {value.dtype}.")
    shape = TensorShape(value.shape)
    if shape.rank is not None and shape.rank < rank:
        raise ValueError(f"`{name}` must have at least {rank} dimensions, but has shape {shape}.")
    return value


def arguments(given: dict[str, Any]) -> dict[str, Any]:
    """A constructor's arguments, from its `locals()` before it has made any other."""
    return {name: value for name, value in given.items() if name not in ("self", "__class__")}


def hints_of(operator: LinearOperator) -> dict[str, Any]:
    """The hints, as keyword arguments for an operator that shares them."""
    return {name: getattr(operator, name) for name in HINTS}


def _plain(value: Any) -> Any:
    """Without the wrappers that tracking puts around lists."""
    return [_plain(item) for item in value] if isinstance(value, (list, tuple)) else value


def _is_component(value: Any) -> bool:
    return all(isinstance(leaf, (Tensor, CompositeTensor)) for leaf in nest.flatten(value))


class LinearOperatorSpec(BatchableTypeSpec):
    """Describes operators of one class by the specs and the values of their parameters."""

    _operator_class: ClassVar[Any]

    def __init__(self, param_specs: Any, non_tensor_params: Any, prefer_static_fields: Any) -> None:
        self._param_specs = param_specs
        self._non_tensor_params = non_tensor_params
        self._prefer_static_fields = prefer_static_fields

    @property
    def value_type(self) -> Any:
        """The class of the operators."""
        return self._operator_class

    def _serialize(self) -> tuple[Any, ...]:
        return self._param_specs, self._non_tensor_params, self._prefer_static_fields

    @property
    def _component_specs(self) -> Any:
        return self._param_specs

    def _to_components(self, value: Any) -> Any:
        fields = value._field_values()
        return {name: fields[name] for name in self._param_specs}

    def _from_components(self, components: Any) -> Any:
        return self.value_type(**self._non_tensor_params, **components)

    def _with_specs(self, change: Any) -> Any:
        return type(self)(nest.map_structure(change, self._param_specs), *self._serialize()[1:])

    def _batch(self, batch_size: int | None) -> Any:
        return self._with_specs(lambda spec: spec._batch(batch_size))

    def _unbatch(self) -> Any:
        return self._with_specs(lambda spec: spec._unbatch())


class StructuredOperator(LinearOperator, CompositeTensor):
    """Each parameter in `_FIELDS` and `_SIZES` is kept in the attribute `_<name>`.

    A subclass defines `_measure` and `_apply`, and may define `_apply_inverse`.
    """

    # For each tensor, how many of its last axes describe one matrix. Operators have 0.
    _FIELDS: ClassVar[dict[str, int]] = {}
    # These belong to the spec, if their values are known.
    _SIZES: ClassVar[tuple[str, ...]] = ()
    # Arguments that are plain values.
    _OPTIONS: ClassVar[tuple[str, ...]] = ()
    _Spec: ClassVar[Any]

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if cls.__module__.startswith(__package__) and cls.__name__.startswith("LinearOperator"):
            name = f"{cls.__name__}Spec"
            cls._Spec = abc.ABCMeta(name, (LinearOperatorSpec,), {"_operator_class": cls})
            type_spec_registry.register(f"tf.linalg.{name}")(cls._Spec)

    def _initialize(
        self, dtype: Any, given: dict[str, Any], hints: Any = None, name: Any = None
    ) -> None:
        """`hints` and `name` stand in for those among the arguments."""
        hints = {hint: (hints or given)[hint] for hint in HINTS}
        super().__init__(dtype, None, **hints, name=given["name"] or name, parameters=given)

    @abc.abstractmethod
    def _measure(self, m: Any) -> Any:
        """The shape, computed with `shapes.Static` or `shapes.Dynamic`."""

    def _shape(self) -> TensorShape:
        return self._measure(shapes.Static)

    def _shape_tensor(self) -> Tensor:
        return self._measure(shapes.Dynamic)

    @abc.abstractmethod
    def _apply(self, x: Tensor, adjoint: bool) -> Tensor: ...

    def _apply_inverse(self, rhs: Tensor, adjoint: bool) -> Tensor:
        return self._dense_solve(rhs, adjoint)

    def _act(self, action: Any, x: Tensor, adjoint: bool, adjoint_arg: bool, axis: int) -> Tensor:
        x = matrix_ops.adjoint(x) if adjoint_arg else x
        result, shape = action(x, adjoint), self.shape
        result.set_shape(
            shapes.Static.matrices([shape[:-2], x.shape[:-2]], shape[axis], x.shape[-1])
        )
        return result

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return self._act(self._apply, x, adjoint, adjoint_arg, -1 if adjoint else -2)

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return self._act(self._apply_inverse, rhs, adjoint, adjoint_arg, -2 if adjoint else -1)

    def _filled(self, value: Any, *sizes: Any) -> Tensor:
        """A tensor of the batch shape, followed by `sizes`."""
        shape = raw.ConcatV2([self.batch_shape_tensor(), list(sizes)], 0)
        return raw.Fill(shape, convert_to_tensor(value, self.dtype))

    def _field_values(self) -> dict[str, Any]:
        fields = {name: _plain(getattr(self, f"_{name}")) for name in (*self._FIELDS, *self._SIZES)}
        return nest.map_structure(
            lambda x: (
                x
                if isinstance(x, (CompositeTensor, LinearOperator)) or x is None
                else convert_to_tensor(x)
            ),
            fields,
        )

    def _options(self) -> dict[str, Any]:
        return {**self._hints, **{name: getattr(self, f"_{name}") for name in self._OPTIONS}}

    def _rebuilt(self, **changes: Any) -> Any:
        """An operator of the same class and hints, with some other arguments."""
        return self._Spec._operator_class(**self._options() | self._field_values() | changes)

    @property
    def _type_spec(self) -> Any:
        specs, constants = {}, self._options()
        for name, value in self._field_values().items():
            known = get_static_value(value) if name in self._SIZES else None
            if known is not None:
                constants[name] = known.tolist()
            elif _is_component(value):
                specs[name] = nest.map_structure(type_spec_from_value, value)
            else:
                # None, or operators of a user's class, which count by identity.
                constants[name] = value
        return self._Spec(specs, constants, self._SIZES)

    def _convert_variables_to_tensors(self) -> Any:
        def read(leaf: Any) -> Any:
            if isinstance(leaf, Variable):
                return convert_to_tensor(leaf)
            return (
                leaf._convert_variables_to_tensors() if isinstance(leaf, CompositeTensor) else leaf
            )

        return self._rebuilt(**nest.map_structure(read, self._field_values()))

    def _differentiable_parts(self) -> list[Any]:
        return nest.flatten(self._type_spec._to_components(self))

    def _with_gradients(self, gradients: Sequence[Any]) -> Any:
        if all(gradient is None for gradient in gradients):
            return None
        spec = self._type_spec
        parts = [
            nest.map_structure(raw.ZerosLike, part, expand_composites=True)
            if gradient is None
            else gradient
            for part, gradient in zip(self._differentiable_parts(), gradients)
        ]
        return spec._from_components(nest.pack_sequence_as(spec._component_specs, parts))

    def _sliced(self, batch: Tensor, keys: tuple[Any, ...]) -> Any:
        def index(leaf: Any, rank: int) -> Any:
            if isinstance(leaf, LinearOperator):
                return leaf._sliced(batch, keys)
            return (
                None
                if leaf is None
                else shapes.with_batch(leaf, batch, rank)[*keys, *[slice(None)] * rank]
            )

        values = self._field_values()
        changes = {
            name: nest.map_structure(lambda leaf, rank=rank: index(leaf, rank), values[name])
            for name, rank in self._core_ranks().items()
        }
        if "batch_shape" in self._SIZES:
            changes["batch_shape"] = raw.Shape(raw.Fill(batch, False)[keys])
        return self._rebuilt(**changes)

    def _core_ranks(self) -> dict[str, int]:
        return self._FIELDS


class KnownEigenvalues(StructuredOperator):
    """An operator whose `_eigvals` is cheap, whether or not it is self-adjoint."""

    def _determinant(self) -> Tensor:
        return cast(raw.Prod(self._eigvals(), -1), self.dtype)

    def _log_abs_determinant(self) -> Tensor:
        return cast(raw.Sum(raw.Log(abs(self._eigvals())), -1), self.dtype)

    def _trace(self) -> Tensor:
        return cast(raw.Sum(self._eigvals(), -1), self.dtype)

    def _assert_non_singular(self) -> Any:
        return assertions.assert_positive(abs(self._eigvals()), "Singular operator.")


class NormalOperator(KnownEigenvalues):
    """One that has orthogonal eigenvectors too, so that its eigenvalues tell everything."""

    def _singular_values(self) -> Tensor:
        return abs(self._eigvals())

    def _assert_positive_definite(self) -> Any:
        message = "The operator is not positive definite."
        return assertions.assert_positive(complex_ops.real(self._eigvals()), message)

    def _assert_self_adjoint(self) -> Any:
        message = "The operator is not self-adjoint."
        return assertions.assert_non_positive(abs(complex_ops.imag(self._eigvals())), message)
