"""Fails for each op, gradient and public function that no test checks."""

from pathlib import Path

import pytest

from tensorflow.python.bindings import _core
from tensorflow.python.testing.coverage import Coverage, code_of, public_functions

# It runs only as the process ends. python/data/threads_test.py starts processes to check that.
UNREACHABLE_OPS = {"_PauseDataWorkers"}
# A row runs on one device. python/distribute/parallel_device tests these, and their gradients.
PARALLEL_OPS = {"TPUReplicatedInput", "TPUReplicatedOutput"}
PARALLEL_OPS |= {"CollectiveBcastRecv", "CollectiveBcastRecvV2"}


@pytest.fixture(scope="module")
def coverage():
    found = Coverage()
    for path in sorted(Path(__file__).with_name("python").rglob("*_test.py")):
        found.add_file(path)
    return found


def test_every_op_has_a_row(coverage):
    reached = coverage.ops | UNREACHABLE_OPS | PARALLEL_OPS
    missing = [op for op in _core.op_names() if op not in reached]
    assert not missing, "These need a Case or a recorded call: " + " ".join(missing)


def test_every_gradient_is_checked(coverage):
    checked = coverage.gradients | PARALLEL_OPS
    missing = [op for op in _core.op_names() if _core.has_gradient(op) and op not in checked]
    assert not missing, "No Case or recorded call differentiates these: " + " ".join(missing)


def test_every_public_function_has_its_values_tested(coverage):
    missing = [
        name for name, value in public_functions() if code_of(value) not in coverage.functions
    ]
    assert not missing, "No test calls these: " + " ".join(missing)
