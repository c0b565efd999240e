"""Makes one call of an op, and checks what comes of it."""

from __future__ import annotations

import contextlib
import re
from typing import Any

import numpy as np

import tensorflow as tf
from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw
from tensorflow.python.testing.bad_calls.arguments import Call, Handle, each_item, value_of
from tensorflow.python.testing.bad_calls.handles import iterator_over
from tensorflow.python.testing.bad_calls.random_calls import MOST_ELEMENTS
from tensorflow.python.testing.tracing import Traced, trace

# Anything else, such as an InternalError, is a fault.
REFUSALS = (
    TypeError,
    ValueError,
    tf.errors.AlreadyExistsError,
    tf.errors.DataLossError,
    tf.errors.DeadlineExceededError,
    tf.errors.FailedPreconditionError,
    tf.errors.InvalidArgumentError,
    tf.errors.NotFoundError,
    tf.errors.OutOfRangeError,
    tf.errors.ResourceExhaustedError,
    tf.errors.UnimplementedError,
)
ACCEPTED, LARGE = "accepted", "large"
_DATASET_STEPS = 3
_PARTICULARS = re.compile(r"[\['].*[\]']|-?\d+")


def _require_same(first: Any, second: Any) -> None:
    """Results differ between two runs if a kernel reads or returns memory that it never wrote."""
    assert first.shape == second.shape, (first.shape, second.shape)
    if first.dtype.is_numpy_compatible and first.shape.num_elements():
        # NumPy allows fewer axes.
        a, b = (np.asarray(raw.Reshape(x, [-1])) for x in (first, second))
        assert np.all((a == b) | ((a != a) & (b != b))), (a, b)


def _gather(result: Any, tensors: list[Any]) -> list[Any]:
    if isinstance(result, (list, tuple)):
        for item in result:
            _gather(item, tensors)
    elif isinstance(result, tf.Tensor):
        tensors.append(result)
    return tensors


class Trial:
    """One call, with its arguments made. That may be refused too."""

    def __init__(self, op_name: str, input_names: list[str], call: Call) -> None:
        self._name, self._op = op_name, getattr(raw, op_name)
        self._input_names, self._call = input_names, call
        self._arguments = each_item(call, value_of)

    def run(self) -> str:
        """Runs the op eagerly. Returns ACCEPTED, LARGE for a large result, or why it is refused."""
        try:
            self._results = _gather(self._op(**self._arguments), [])
            for result in self._results:
                if result.shape.num_elements() > MOST_ELEMENTS:
                    return LARGE
                if not result.dtype.is_numpy_compatible and not result.ndim:
                    self._use(result)
        except REFUSALS as error:
            self._require_unchanged_variables()
            return _PARTICULARS.sub("", str(error)[:200])
        return ACCEPTED

    def _use(self, handle: Any) -> None:
        """Most faults in the making of a dataset, a list or a table show only when it is read."""
        kind = _core.describe_object(handle)
        if "dataset" in kind.lower():
            self._iterate(handle)
        elif "TensorList" in kind and "element_dtype" in self._arguments:
            with contextlib.suppress(*REFUSALS):
                raw.TensorListStack(handle, -1, self._arguments["element_dtype"])
        elif "table" in kind:
            with contextlib.suppress(*REFUSALS):
                dtypes = [dtype for dtype, _ in _core.contents(handle)]
                raw.LookupTableInsertV2(handle, *(tf.zeros([1], dtype) for dtype in dtypes))

    def _iterate(self, dataset: Any) -> None:
        given = self._arguments
        parts = (
            given.get("components") or given.get("record_defaults") or given.get("padding_values")
        )
        dtypes = given.get("output_types") or [x.dtype for x in parts or []] or [tf.string]
        raw.DatasetCardinality(dataset)
        iterator = iterator_over(dataset, dtypes)
        for _ in range(_DATASET_STEPS):
            raw.IteratorGetNextAsOptional(iterator, dtypes)
        with contextlib.suppress(*REFUSALS):
            raw._RestoreIterator(iterator, raw._SaveIterator(iterator))

    def _require_unchanged_variables(self) -> None:
        for name in self._input_names:
            item = self._call[name]
            if type(item) is Handle and item.kind == "variable" and not item.shape:
                value = raw.ReadVariableOp(self._arguments[name], item.data.dtype)
                _require_same(value, item.data.value)

    def check_other_modes(self, is_accepted: bool, knowledge: str) -> None:
        """Traces the call on constants and on placeholders, runs that, and differentiates."""
        inputs = _gather([self._arguments[name] for name in self._input_names], [])
        exact = self._traced(lambda: self._apply(*inputs), [], "shape")
        partial = self._traced(self._apply, inputs, knowledge)
        # Only a trace holds a function to the shapes that are declared for it.
        is_accepted &= "Dataset" in self._name or not self._call.get("output_shapes")
        if not is_accepted or not partial or partial.function.is_stateful:
            with contextlib.suppress(*REFUSALS):
                _ = partial and partial.run(inputs)
        else:
            for compiled, result in zip(partial.run(inputs), self._results, strict=True):
                _require_same(compiled, result)
        if not is_accepted:
            return
        for traced in filter(None, (exact, partial)):
            for symbol, result in zip(traced.outputs, self._results, strict=True):
                assert symbol.shape.is_compatible_with(result.shape), (symbol, result.shape)
        sources = [x for x in inputs if x.dtype.is_floating or x.dtype.is_complex]
        if sources and _core.has_gradient(self._name):
            with contextlib.suppress(*REFUSALS, LookupError), tf.GradientTape() as tape:
                tape.watch(sources)
                results = self._apply(*inputs)
                tape.gradient(
                    [y for y in results if y.dtype.is_floating or y.dtype.is_complex], sources
                )

    def _apply(self, *inputs: Any) -> list[Any]:
        remaining = iter(inputs)
        named = {name: self._arguments[name] for name in self._input_names}
        return _gather(
            self._op(**self._arguments | each_item(named, lambda _: next(remaining))), []
        )

    @staticmethod
    def _traced(function: Any, inputs: list[Any], knowledge: str) -> Traced | None:
        with contextlib.suppress(*REFUSALS):
            return trace(function, inputs, knowledge)
        return None
