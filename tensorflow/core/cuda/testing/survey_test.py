"""Machines on which no GPU can be used, and the cache of kernels."""

import pytest

from tensorflow.core.cuda.testing import stand_in
from tensorflow.core.cuda.testing.comparison import run_python

PROGRAM = "import tensorflow as tf; x = tf.constant([1.0, 2.0]) * 2; print(x.device, x.numpy())"


@pytest.mark.parametrize(
    ("variables", "advice"),
    [
        ({"CUDA_VISIBLE_DEVICES": ""}, "CUDA_VISIBLE_DEVICES is ''"),
        ({"STAND_IN_GPUS": "0"}, "nvidia-smi"),
        ({"STAND_IN_DRIVER": "12040"}, "release 580"),
        ({"STAND_IN_ARCHITECTURE": "70"}, "too old for CUDA 13"),
    ],
)
def test_the_cpu_serves_silently_and_the_doctor_says_why(variables, advice):
    result = run_python("-c", PROGRAM, **variables)
    assert result.stdout.endswith("CPU:0 [2. 4.]\n") and result.stderr == ""
    report = run_python("-m", "tensorflow.doctor", **variables).stdout
    assert advice in report and report.endswith("the CPU\n")


@pytest.mark.parametrize(
    ("missing", "advice"), [("libcuda.so.1", "driver"), ("libcudnn.so.9", "rillflow[cuda]")]
)
def test_a_missing_library_is_named(tmp_path, missing, advice):
    variables = stand_in.environment(tmp_path, set(stand_in.LIBRARIES) - {missing})
    report = run_python("-m", "tensorflow.doctor", **variables).stdout
    if f"not found: {missing}" not in report and missing in report:
        pytest.skip("this machine has the real one")
    assert f"not found: {missing}" in report and advice in report
    result = run_python("-c", PROGRAM, **variables)
    assert "CPU:0" in result.stdout and result.stderr == ""


def test_libraries_are_found_in_their_wheels(tmp_path):
    folder = tmp_path / "nvidia/cudnn/lib"
    folder.mkdir(parents=True)
    stand_in.environment(folder, ["libcudnn.so.9"])
    variables = stand_in.environment(tmp_path, set(stand_in.LIBRARIES) - {"libcudnn.so.9"})
    program = f"import sys; sys.path.append({str(tmp_path)!r}); {PROGRAM}"
    assert "GPU:0" in run_python("-c", program, **variables).stdout


def test_kernels_are_cached_on_disk_and_damage_is_mended(tmp_path):
    counting = (
        "\nfrom tensorflow.core.cuda.testing.stand_in import count; print(count('compilations'))"
    )

    def compilations():
        output = run_python("-c", PROGRAM + counting, RILLFLOW_KERNEL_CACHE=str(tmp_path)).stdout
        assert "GPU:0 [2. 4.]" in output
        return int(output.split()[-1])

    assert [compilations(), compilations()] == [1, 0]
    (kernel,) = tmp_path.iterdir()
    kernel.write_bytes(kernel.read_bytes()[:-9])
    assert compilations() == 1
