"""Loops over the rows of tensors: `tf.map_fn`, `tf.scan`, `tf.foldl` and `tf.foldr`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.control_flow import leaves
from tensorflow.python.control_flow.conditionals import require_callable
from tensorflow.python.control_flow.loops import while_loop
from tensorflow.python.control_flow.tensor_array import TensorArray
from tensorflow.python.framework import context, dtypes, raw
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.name_scope import name_scope
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.type_spec import BatchableTypeSpec, TypeSpec
from tensorflow.python.structure import nest


def _batchable(spec: TypeSpec) -> Any:
    if not isinstance(spec, BatchableTypeSpec):
        raise TypeError(f"Values of {spec} cannot be stacked or taken apart into rows.")
    return spec


def _encode_rows(leaf: Any) -> tuple[Any, list[Tensor]]:
    """The spec of a composite's rows, or else None, and tensors whose rows encode the leaf's."""
    leaf = leaves.to_graph_value(leaf)
    if not isinstance(leaf, CompositeTensor):
        return None, [convert_to_tensor(leaf)]
    spec = _batchable(leaf._type_spec)
    return spec._unbatch(), spec._to_batched_tensor_list(leaf)


def _decode(specs: list[Any], tensors: list[Tensor]) -> list[Any]:
    """Makes a leaf for each spec. None stands for a plain tensor."""
    rest = iter(tensors)
    return [
        next(rest)
        if spec is None
        else spec._from_compatible_tensor_list([next(rest) for _ in spec._flat_tensor_specs])
        for spec in specs
    ]


class Rows:
    """The slices along the first axis of a tensor or a composite, or of each in a nested value.

    Attributes:
      count: How many there are: an int if that is known, or else a tensor.
      signature: The dtype of each tensor's slices, and the spec of each composite's.
    """

    def __init__(self, elems: Any) -> None:
        self._structure = elems
        encoded = [_encode_rows(leaf) for leaf in nest.flatten(elems)]
        self._specs = [spec for spec, _ in encoded]
        tensors = [tensor for _, parts in encoded for tensor in parts]
        if not tensors or any(tensor.ndim == 0 for tensor in tensors):
            raise ValueError(f"Only tensors of rank 1 or more have rows to loop over: {elems!r}.")
        known = {tensor.shape[0] for tensor in tensors if tensor.ndim} - {None}
        if len(known) > 1:
            raise ValueError(f"The tensors must have equally many rows, but have {sorted(known)}.")
        self.count: Any = known.pop() if known else raw.Shape(tensors[0])[0]
        self.signature = nest.pack_sequence_as(
            elems, [_loosened(spec) if spec else parts[0].dtype for spec, parts in encoded]
        )
        # Through a tensor list, the gradient of reading a row costs a row and not the whole tensor.
        self._arrays = [
            TensorArray(tensor.dtype, self.count, clear_after_read=False).unstack(tensor)
            for tensor in tensors
        ]

    def read(self, index: Any) -> Any:
        """The slices at `index`, nested as the tensors were."""
        tensors = [each.read(index) for each in self._arrays]
        return nest.pack_sequence_as(self._structure, _decode(self._specs, tensors))


def _loosened(spec: Any) -> Any:
    """By default, `fn` may change the sizes of a ragged or sparse row."""
    return spec._with_tensor_ranks_only() if hasattr(spec, "_boxed_shape") else spec


def _traceable(fn: Callable[..., Any]) -> Callable[..., Any]:
    require_callable(fn, "fn")
    if context.executing_eagerly():
        return fn
    from tensorflow.python.autograph import api

    return api.convert_callback(fn)


def _flatten_like(expected: Any, result: Any, advice: str) -> list[Any]:
    if not leaves.is_nested_alike(expected, result, check_types=False):
        raise leaves.StructureError(
            f"`fn` must return a value nested as {leaves.outline(expected)}, but returned "
            f"{leaves.outline(result)}. {advice}"
        )
    return nest.flatten(result)


def _composite_spec(signature: Any) -> Any:
    is_composite = isinstance(signature, TypeSpec) and not isinstance(signature, TensorSpec)
    return _batchable(signature) if is_composite else None


def _result_arrays(signature: Any, count: Any, infer_shape: bool) -> list[TensorArray]:
    if not isinstance(signature, TypeSpec):
        signature = TensorSpec(None, dtypes.as_dtype(signature))
    # With the shape of a box, even no rows at all can be stacked.
    boxed = getattr(signature, "_boxed_shape", None)
    return [
        TensorArray(
            spec.dtype, count, infer_shape=infer_shape, element_shape=spec.shape.merge_with(boxed)
        )
        for spec in signature._flat_tensor_specs
    ]


def _encode_result(spec: Any, value: Any) -> list[Any]:
    if spec is None and not isinstance(leaves.to_graph_value(value), CompositeTensor):
        return [value]
    if spec is None or not spec.is_compatible_with(value):
        raise ValueError(
            f"`fn` returned {leaves.describe(value)}, but {spec or 'a tensor'} was expected. "
            "Describe what it returns with fn_output_signature."
        )
    return spec._to_tensor_list(value)


def map_fn(
    fn: Callable[[Any], Any],
    elems: Any,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    name: str | None = None,
    fn_output_signature: Any = None,
) -> Any:
    """Applies `fn` to each row of `elems`, and stacks the results.

    If those differ from `elems` in structure or dtype, `fn_output_signature` (formerly `dtype`)
    describes them, with a dtype or a spec for each. With a `RaggedTensorSpec` the results may
    differ in length.
    """
    fn = _traceable(fn)
    with name_scope(name or "map"):
        rows = Rows(elems)
        signature = next(
            each for each in (fn_output_signature, dtype, rows.signature) if each is not None
        )
        flat_signature = nest.flatten(signature)
        specs = [_composite_spec(each) for each in flat_signature]

        def body(index: Any, arrays: list[TensorArray]) -> Any:
            advice = "Describe what it returns with fn_output_signature."
            results = _flatten_like(signature, fn(rows.read(index)), advice)
            tensors = [part for pair in zip(specs, results) for part in _encode_result(*pair)]
            return index + 1, [array.write(index, part) for array, part in zip(arrays, tensors)]

        empty = [_result_arrays(each, rows.count, infer_shape) for each in flat_signature]
        _, arrays = while_loop(
            lambda index, _: index < rows.count,
            body,
            (0, nest.flatten(empty)),
            parallel_iterations=10 if parallel_iterations is None else parallel_iterations,
            swap_memory=swap_memory,
        )
        count = rows.count if isinstance(rows.count, int) else None
        stacked = [_kept(each.stack(), back_prop) for each in arrays]
        batched = [spec and spec._batch(count) for spec in specs]
        return nest.pack_sequence_as(signature, _decode(batched, stacked))


def _kept(result: Any, back_prop: bool) -> Any:
    return raw.StopGradient(result) if isinstance(result, Tensor) and not back_prop else result


def _accumulate(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any,
    reverse: bool,
    infer_shape: bool | None,
    back_prop: bool,
    parallel_iterations: int,
) -> Any:
    """Returns the last accumulated value, or all of them stacked if `infer_shape` is given."""
    fn = _traceable(fn)
    rows = Rows(elems)

    def position(step: Any) -> Any:
        return rows.count - 1 - step if reverse else step

    def record(arrays: list[TensorArray], step: Any, value: Any) -> list[TensorArray]:
        flat = _flatten_like(initial, value, "That is how the accumulated value starts.")
        return [array.write(position(step), leaf) for array, leaf in zip(arrays, flat)]

    def body(step: Any, value: Any, arrays: list[TensorArray]) -> Any:
        value = fn(value, rows.read(position(step)))
        return step + 1, value, record(arrays, step, value)

    start = int(initializer is None)
    initial = rows.read(position(0)) if start else initializer
    initial = nest.map_structure(leaves.to_graph_value, initial)
    arrays = [
        TensorArray(
            leaf.dtype,
            rows.count,
            infer_shape=infer_shape,
            element_shape=leaf.shape if infer_shape else None,
        )
        for leaf in nest.flatten(initial)
        if infer_shape is not None
    ]
    loop_vars = start, initial, record(arrays, 0, initial) if start else arrays
    _, result, arrays = while_loop(
        lambda step, *_: step < rows.count, body, loop_vars, parallel_iterations=parallel_iterations
    )
    if infer_shape is not None:
        result = nest.pack_sequence_as(initial, [array.stack() for array in arrays])
    return nest.map_structure(lambda leaf: _kept(leaf, back_prop), result)


def scan(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    reverse: bool = False,
    name: str | None = None,
) -> Any:
    """Like `foldl`, or `foldr` if `reverse`, but stacks the value that each row leads to."""
    with name_scope(name or "scan"):
        return _accumulate(
            fn, elems, initializer, reverse, bool(infer_shape), back_prop, parallel_iterations
        )


def foldl(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    """Runs `value = fn(value, row)` over the rows, from `initializer` or else the first row."""
    with name_scope(name or "foldl"):
        return _accumulate(fn, elems, initializer, False, None, back_prop, parallel_iterations)


def foldr(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    """Like `foldl`, but from the last row to the first."""
    with name_scope(name or "foldr"):
        return _accumulate(fn, elems, initializer, True, None, back_prop, parallel_iterations)
