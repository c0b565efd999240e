"""NVIDIA's own compiler builds every kernel, and fused programs of every formula.

The stand-in's driver checks that each result is a GPU's machine code with that kernel, but cannot
run it.
"""

import os
import re
from pathlib import Path

import pytest

from tensorflow.core.cuda.testing import stand_in
from tensorflow.core.cuda.testing.comparison import run_python

PROGRAM = """
import sys
from tensorflow.core.cuda.testing import comparison, kernel_cases, stand_in
for function, arrays in kernel_cases.CASES.values():
    with comparison.only_on_gpu():
        function(*map(comparison.in_gpu_memory, arrays))
print("Missed:", [name for name in sys.argv[1:] if not stand_in.count(name + "Kernel")])
"""


@pytest.mark.parametrize("architecture", ["80", "90"])
def test_every_kernel_compiles(tmp_path, architecture):
    sources = "".join(path.read_text() for path in Path("tensorflow/core/kernels/cuda").glob("*.h"))
    kernels = re.findall(r"^void (\w+)\(const \w+Arguments& a\)", sources, re.MULTILINE)
    assert len(kernels) > 10
    variables = stand_in.environment(tmp_path, set(stand_in.LIBRARIES) - {"libnvrtc.so.13"})
    for library in map(Path, os.environ["REAL_NVRTC"].split()):
        (tmp_path / library.name).symlink_to(library.resolve())
    variables["STAND_IN_ARCHITECTURE"] = architecture
    assert run_python("-c", PROGRAM, "Program", *kernels, **variables).stdout == "Missed: []\n"
