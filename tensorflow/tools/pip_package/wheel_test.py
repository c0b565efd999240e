import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

(WHEEL,) = Path("tensorflow/tools/pip_package/wheel_house").resolve().glob("*.whl")

# The bundled libraries that are not named as their package is.
PACKAGE_OF = {
    "libgcc_s": "gcc-libs",
    "libgif": "giflib",
    "libjpeg": "libjpeg-turbo",
    "libjxl_cms": "libjxl",
    "libre2": "re2",
    **dict.fromkeys(["libsharpyuv", "libwebp", "libwebpdemux"], "libwebp-base"),
}


def run_python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    zipfile.ZipFile(WHEEL).extractall(folder)
    return folder


def test_holds_the_package_and_no_tests():
    names = zipfile.ZipFile(WHEEL).namelist()
    assert {"tensorflow/py.typed", "tensorflow/libtensorflow.so"} <= set(names)
    assert [name for name in names if name.endswith("_test.py") or "/testing/" in name] == []


def test_holds_the_licence_of_all_that_it_bundles(installed):
    (information,) = installed.glob("*.dist-info")
    assert "\nLicense-Expression: Apache-2.0\n" in (information / "METADATA").read_text()
    licensed = {path.name for path in (information / "licenses").iterdir()}
    assert {"LICENSE", "eigen", "libprotobuf", "libstdc++", "pybind11", "zlib"} <= licensed
    assert "gtest" not in licensed
    # Bazel does not see the libraries that others load, so each file is looked at too.
    for library in (installed / "rillflow.libs").iterdir():
        name = library.name.partition("-rillflow")[0]
        assert PACKAGE_OF.get(name, name) in licensed


def test_is_small():
    assert WHEEL.stat().st_size < 20e6


def test_auditwheel_confirms_the_platform_tag():
    report = " ".join(run_python("-m", "auditwheel", "show", WHEEL).stdout.split())
    confirmed = report.split('platform tag: "')[1].split('"')[0]
    assert confirmed.startswith("manylinux_2_"), report
    assert int(confirmed.split("_")[2]) <= 28, report


def test_runs_quietly_on_its_own_libraries(installed):
    program = """
import tensorflow as tf
assert tf.strings.regex_replace("tensor", "[aeiou]", "_").numpy() == b"t_ns_r"
assert tf.make_ndarray(tf.make_tensor_proto([1, 2])).tolist() == [1, 2]
assert tf.matmul([[1.0, 2.0]], [[3.0], [4.0]]).numpy() == 11
print(open("/proc/self/maps").read())
"""
    result = run_python("-c", program, env={**os.environ, "PYTHONPATH": str(installed)})
    assert result.stderr == ""
    mapped = {Path(line.split(maxsplit=5)[5]) for line in result.stdout.splitlines() if "/" in line}
    for name in ("libtensorflow", "libhwy", "libre2"):
        (library,) = [path for path in mapped if path.name.startswith(name)]
        assert library.is_relative_to(installed)


@pytest.mark.parametrize("library", ["libtensorflow.so", "libtensorflow_framework.so.2"])
def test_a_plugin_builds_against_it_under_either_name(installed, tmp_path, library):
    program = """
import os, subprocess, sys
import tensorflow as tf
library, plugin = sys.argv[1:]
flags = [*tf.sysconfig.get_compile_flags(), tf.sysconfig.get_link_flags()[0], f"-l:{library}"]
source = "tensorflow/examples/plugins/scale_op.c"
subprocess.run([os.environ["CC"], "-shared", "-fPIC", source, *flags, "-o", plugin], check=True)
print(tf.load_op_library(plugin).scale_and_count(21.0).y.numpy())
"""
    variables = {**os.environ, "PYTHONPATH": str(installed)}
    result = run_python("-P", "-c", program, library, tmp_path / "plugin.so", env=variables)
    assert (result.stdout, result.stderr) == ("42.0\n", "")
