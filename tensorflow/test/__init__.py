"""Tools for testing programs."""

import typing as _typing

from tensorflow.python.devices.accelerators import gpu_device_name as gpu_device_name
from tensorflow.python.devices.accelerators import is_built_with_cuda as is_built_with_cuda
from tensorflow.python.devices.accelerators import (
    is_built_with_gpu_support as is_built_with_gpu_support,
)
from tensorflow.python.devices.accelerators import is_built_with_rocm as is_built_with_rocm
from tensorflow.python.devices.accelerators import is_built_with_xla as is_built_with_xla
from tensorflow.python.devices.accelerators import (
    is_cpu_target_available as is_cpu_target_available,
)
from tensorflow.python.devices.accelerators import is_gpu_available as is_gpu_available
from tensorflow.python.gradients.finite_differences import compute_gradient as compute_gradient
from tensorflow.python.graph.comparison import assert_equal_graph_def as assert_equal_graph_def
from tensorflow.python.test_case.running import disable_with_predicate as disable_with_predicate
from tensorflow.python.test_case.running import main as main
from tensorflow.test import experimental as experimental

if _typing.TYPE_CHECKING:
    from tensorflow.python.test_case.case import TestCase as TestCase


def __getattr__(name: str) -> type:
    """Imports `TestCase` on first use, since it needs absl and unittest."""
    if name != "TestCase":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from tensorflow.python.test_case.case import TestCase

    return TestCase


def __dir__() -> list[str]:
    return [*globals(), "TestCase"]
