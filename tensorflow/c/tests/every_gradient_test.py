"""TF_AddGradients must agree with a tape on the rows of every op's test table."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.c.tests.c_session import Session
from tensorflow.python.testing.op_table import widened

SOURCES = Path(__file__).parents[2] / "python"
TABLES = [path for path in sorted(SOURCES.rglob("*_test.py")) if "table_test(" in path.read_text()]


def is_inexact(tensor):
    return tensor.dtype.is_floating or tensor.dtype.is_complex


def check(case):
    tensors = [tf.constant(widened(array)) for array in case.arrays]

    def weighted(*inputs):
        outputs = [y for y in case(*inputs) if is_inexact(y)]
        return [tf.math.real(tf.sin(y)) for y in outputs]

    with tf.GradientTape() as tape:
        tape.watch(list(filter(is_inexact, tensors)))
        outputs = weighted(*tensors)
    expected = tape.gradient(outputs, tensors) if outputs else []
    if all(gradient is None for gradient in expected):
        return
    traced = tf.function(weighted, autograph=False).get_concrete_function(*tensors)
    values = [*tensors, *traced.captured_inputs]
    if any(value.dtype == tf.resource for value in values):
        return
    session = Session(traced.graph.as_graph_def().SerializeToString())
    feeds = {x.name: value.numpy() for x, value in zip(traced.inputs, values)}
    for x, gradient in zip(traced.inputs, expected):
        if gradient is not None:
            (found,) = session.run(
                [session.gradient([y.name for y in traced.outputs], x.name)], feeds
            )
            np.testing.assert_allclose(found, tf.convert_to_tensor(gradient), 1e-5, 1e-7)


@pytest.mark.parametrize("path", TABLES, ids=lambda path: str(path.relative_to(SOURCES)))
def test_table(path):
    failures = []
    for test in runpy.run_path(str(path)).values():
        for case in vars(test).get("cases", []) if type(test) is type(check) else []:
            try:
                if case.gradients:
                    check(case)
            except Exception as error:
                failures.append(f"{case.name}: {error!s:.300}")
    assert not failures, "\n".join(failures)
