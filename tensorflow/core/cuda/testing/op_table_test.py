"""The rows of every op's table, on the GPU against the CPU."""

import os
import runpy
import types
from pathlib import Path

import pytest

import tensorflow as tf
from tensorflow.core.cuda.testing import stand_in
from tensorflow.core.cuda.testing.comparison import assert_close, in_gpu_memory, with_gradients
from tensorflow.python.testing.tracing import trace

# The stand-in takes long to compile all the kernels.
EVERY = int(os.environ.get("EVERY_NTH_ROW", 12 if stand_in.IS_IN_USE else 1))


def all_rows():
    for path in sorted(Path(tf.__path__[0], "python").rglob("*_test.py")):
        if "table_test(" not in path.read_text(encoding="utf-8"):
            continue
        for test in runpy.run_path(str(path)).values():
            for case in vars(test).get("cases", []) if isinstance(test, types.FunctionType) else []:
                yield pytest.param(case, id=f"{path.stem}-{case.name}")


@pytest.mark.parametrize("case", list(all_rows())[::EVERY])
def test_row(case):
    function = with_gradients(case) if case.gradients else case
    with tf.device("CPU:0"):
        tensors = [tf.constant(array) for array in case.arrays]
        results, everything = case(*tensors), function(*tensors)
    assert_close(function(*map(in_gpu_memory, case.arrays)), everything, case.tolerance)
    assert_close(trace(case, tensors, "shape").run(tensors), results, case.tolerance)
