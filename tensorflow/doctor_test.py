import os
import subprocess
import sys

import tensorflow as tf


def doctor(*folders):
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([*map(str, folders), *sys.path])}
    command = [sys.executable, "-P", "-m", "tensorflow.doctor"]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def install(folder, name, record=""):
    information = folder / f"{name}-1.0.dist-info"
    information.mkdir()
    (information / "METADATA").write_text(f"Name: {name}\nVersion: 1.0\n")
    (information / "RECORD").write_text(record)


def test_it_describes_the_machine():
    result = doctor()
    assert (result.returncode, result.stderr) == (0, "")
    for subject in ("CPU target:", "Threads:", "Ops run on:"):
        assert subject in result.stdout
    assert tf.test.is_built_with_cuda() or "config=cuda" in result.stdout


def test_it_notices_upstream_installed_over_us(tmp_path):
    install(tmp_path, "rillflow", "tensorflow/__init__.py,sha256=ours,1\n")
    install(tmp_path, "tensorflow_cpu")
    install(tmp_path, "tensorflow_datasets")
    (tmp_path / "tensorflow").mkdir()
    (tmp_path / "tensorflow/__init__.py").write_text("# Another package's.")
    (tmp_path / "tensorflow/doctor.py").symlink_to(os.path.abspath(tf.__path__[0]) + "/doctor.py")
    result = doctor(tmp_path)
    assert result.returncode == 1
    assert "replaced or removed, such as tensorflow/__init__.py" in result.stdout
    assert "pip uninstall tensorflow-cpu rillflow`" in result.stdout
