import sys
import sysconfig
import tarfile

import pytest

from tools.pep517 import backend


def test_builds_for_the_calling_interpreter():
    assert backend.python_version() == "{}.{}".format(*sys.version_info)


def test_refuses_other_versions(monkeypatch):
    monkeypatch.setattr(sysconfig, "get_python_version", lambda: "3.10")
    with pytest.raises(SystemExit, match=r"not cpython 3\.10"):
        backend.python_version()


def test_refuses_a_free_threaded_interpreter(monkeypatch):
    monkeypatch.setattr(sys, "abiflags", "t")
    with pytest.raises(SystemExit, match="with the GIL"):
        backend.python_version()


def test_the_sdist_holds_sources_and_metadata(tmp_path):
    repository = tmp_path / "repository"
    for name in ("tools/bazel", "tools/__pycache__/a.pyc", "user.bazelrc", "dist/old.whl"):
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).touch()
    (repository / "pyproject.toml").write_text('[project]\nname = "demo"\nversion = "1.2"\n')
    assert backend.write_sdist(repository, tmp_path) == "demo-1.2.tar.gz"
    with tarfile.open(tmp_path / "demo-1.2.tar.gz") as archive:
        files = {entry.name.removeprefix("demo-1.2/") for entry in archive if entry.isfile()}
        assert files == {"PKG-INFO", "pyproject.toml", "tools/bazel"}
        assert b"Version: 1.2" in archive.extractfile("demo-1.2/PKG-INFO").read()
