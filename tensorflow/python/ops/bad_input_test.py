"""No call of any op crashes, hangs, or fails other than by refusing its arguments.

Calls that reach a new outcome are changed further, which leads them past an op's first checks.
For a longer search, set RILLFLOW_FUZZ_CALLS (per argument of each op) and RILLFLOW_FUZZ_SEED.
"""

import contextlib
import mmap
import os
import random
import re
import signal
import traceback

import numpy as np

import tensorflow as tf
from tensorflow.python.bindings import _core
from tensorflow.python.testing.random_calls import CallMaker
from tensorflow.python.testing.tracing import KNOWLEDGE, trace

CALLS = int(os.environ.get("RILLFLOW_FUZZ_CALLS", "6"))
SEED = int(os.environ.get("RILLFLOW_FUZZ_SEED", "0"))
SECONDS_PER_CALL = 30
REFUSALS = (
    ValueError,
    TypeError,
    tf.errors.DataLossError,
    tf.errors.FailedPreconditionError,
    tf.errors.InvalidArgumentError,
    tf.errors.NotFoundError,
    tf.errors.OutOfRangeError,
    tf.errors.ResourceExhaustedError,
    tf.errors.UnimplementedError,
)


def takes_only_data(name):
    if name.startswith("Collective"):  # It rightly waits for the other members of its group.
        return False
    op = _core.describe_op(name)
    return not op["does_io"] and all(attr["kind"] != "func" for attr in op["attrs"])


def tensors_in(result):
    return [item for item in tf.nest.flatten(result) if item is not None]


def is_merely_large(shape):
    """Whether a result is possible, but takes long to compute."""
    return shape.is_fully_defined() and 10**5 < np.prod(shape.as_list(), dtype=object) < 2**42


def require_same(compiled, eager):
    """Results differ between two runs if a kernel reads or returns memory that it never wrote."""
    assert compiled.shape == eager.shape
    if eager.dtype.is_numpy_compatible and 0 < eager.shape.num_elements() < 10**5:
        first, second = np.asarray(compiled), np.asarray(eager)
        assert np.all((first == second) | ((first != first) & (second != second))), (first, second)


def describe(value):
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{list(value.shape)}{value.flat[:10].tolist()}"
    if isinstance(value, dict):
        return ", ".join(f"{name}={describe(item)}" for name, item in value.items())
    return f"[{', '.join(map(describe, value))}]" if isinstance(value, list) else repr(value)


class Trial:
    """One call, with its inputs as tensors."""

    def __init__(self, op, maker, call):
        self.op, self.variables = op, []
        self.attrs = {name: value for name, value in call.items() if name not in maker.inputs}
        self.inputs = [self.convert(call[name], item) for name, item in maker.inputs.items()]
        self.flat = tf.nest.flatten(self.inputs)

    def convert(self, value, item):
        if isinstance(value, list):
            return [self.convert(part, item) for part in value]
        tensor = tf.constant(value)
        if item["dtype"] == tf.resource:
            self.variables.append((tf.Variable(tensor), tensor.numpy()))
            return self.variables[-1][0].handle
        if item["dtype"] == tf.variant:
            return tf.raw_ops.TensorListFromTensor(tensor, tf.shape(tensor)[1:])
        return tensor

    def apply(self, *flat):
        return tensors_in(self.op(*tf.nest.pack_sequence_as(self.inputs, flat), **self.attrs))

    def traced(self, knowledge):
        """The trace on placeholders, or without `knowledge` on constants. None if it is refused."""
        with contextlib.suppress(*REFUSALS):
            if knowledge:
                return trace(self.apply, self.flat, knowledge)
            return trace(lambda: self.apply(*self.flat), [], "shape")

    def run(self, knowledge):
        """Returns a description of the outcome, which is empty if the op ran."""
        exact, partial = self.traced(None), self.traced(knowledge)
        if exact and any(is_merely_large(y.shape) for y in exact.outputs):
            return "large"
        sources = [x for x in self.flat if x.dtype.is_floating or x.dtype.is_complex]
        try:
            with tf.GradientTape() as tape:
                tape.watch(sources)
                results = self.apply(*self.flat)
        except REFUSALS as error:
            with contextlib.suppress(*REFUSALS):
                partial and partial.run(self.flat)
            for variable, value in self.variables:
                np.testing.assert_array_equal(variable.numpy(), value)
            return re.sub(r"\[.*\]|-?\d+", "", str(error))
        for traced in filter(None, (exact, partial)):
            for symbol, result in zip(traced.outputs, results, strict=True):
                assert symbol.shape.is_compatible_with(result.shape), (symbol, result.shape)
        if partial and not partial.function.is_stateful:
            for compiled, result in zip(partial.run(self.flat), results, strict=True):
                require_same(compiled, result)
        with contextlib.suppress(*REFUSALS, LookupError):
            tape.gradient([y for y in results if y.dtype.is_floating], sources)
        return ""


def search(name, report):
    op, maker = _core.find_op(name), CallMaker(name, SEED)
    chance = random.Random(SEED)
    refused, accepted = {}, []
    for _ in range(CALLS * len(maker.arguments)):
        pool = chance.choice([[], list(refused.values()), accepted, accepted])
        call = maker.mutated(chance.choice(pool)) if pool else maker.fresh()
        report(f"{name}({describe(call)})")
        signal.alarm(SECONDS_PER_CALL)
        try:
            trial = Trial(op, maker, call)
        except REFUSALS:
            continue
        if outcome := trial.run(chance.choice(KNOWLEDGE)):
            refused[outcome] = call
        else:
            accepted.append(call)


def first_fault(names):
    """Searches in a child process, so that a crash or a hang can be told with its call."""
    with mmap.mmap(-1, 1 << 14) as page:

        def report(text):
            page[:] = text.encode()[: len(page)].ljust(len(page))

        if (child := os.fork()) == 0:
            try:
                for name in names:
                    search(name, report)
                os._exit(0)
            except BaseException:
                report(page[:].decode().rstrip() + "\n" + traceback.format_exc(-1))
            finally:
                os._exit(1)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        return code and f"The search ended with {code} on {page[:].decode().rstrip()}"


def test_wrong_calls_are_refused():
    fault = first_fault(filter(takes_only_data, _core.op_names()))
    assert not fault, fault
