"""Runs the scripts in a small repository, in which Bazel and Docker are stand-ins."""

import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

# It prints its arguments, and ends with the status that the checkout holds.
BAZEL = '#!/bin/sh\nprintf "%s\\n" "$@" >&2\nexit "$(cat status)"\n'
# It does what a container would: only the named variables reach the command.
DOCKER = """#!/usr/bin/env bash
printf 'docker %s\\n' "$@" >&2
shift
while [[ $1 == --* ]]; do
  name=${1#--env=}
  [[ $1 != --env=* || $name == *=* ]] || passed+=("$name=${!name}")
  shift
done
exec env -i "PATH=$PATH" "${passed[@]}" "${@:2}"
"""


@pytest.fixture
def repository(tmp_path):
    root = tmp_path.resolve() / "a repository"
    shutil.copytree("ci/official", root / "ci/official")
    (root / "tools").mkdir()
    for name, text in (("bazel", BAZEL), ("docker", DOCKER)):
        (root / "tools" / name).write_text(text)
        (root / "tools" / name).chmod(0o755)
    (root / "status").write_text("0")
    return root


def run(repository, script, *arguments, **variables):
    variables |= {"PATH": os.environ["PATH"], "HOME": str(repository.parent)}
    command = [repository / "ci/official" / script, *arguments]
    return subprocess.run(command, env=variables, cwd="/", capture_output=True, text=True)


def bazel_arguments(repository, *arguments, **variables):
    result = run(repository, "pycpp.sh", *arguments, **variables)
    assert result.returncode == 0, result.stderr
    return result.stderr.splitlines()


def test_the_defaults_test_everything(repository):
    assert bazel_arguments(repository)[-3:] == ["--config=nonpip", "--", "//..."]


def test_later_files_win(repository):
    arguments = bazel_arguments(repository, "//a", "-//a:b", TFCI="py312,linux_x86,cuda,py313")
    assert "--repo_env=HERMETIC_PYTHON_VERSION=3.13" in arguments
    assert arguments[-4:] == ["--config=cuda", "--", "//a", "-//a:b"]
    assert "--config=nonpip" in bazel_arguments(repository, TFCI="cuda,linux_x86")


def test_arm_tests_only_what_is_cross_compiled(repository):
    targets = ["//tensorflow/core/platform/...", "//tensorflow/core/kernels/..."]
    arguments = bazel_arguments(repository, TFCI="linux_arm64")
    assert arguments[-4:] == ["--config=linux_arm64", "--", *targets]
    assert bazel_arguments(repository, TFCI="linux_arm64,linux_x86")[-1] == "//..."


def test_the_callers_variables_win_and_reach_later_files(repository):
    arguments = bazel_arguments(
        repository, TFCI="py313,disk_cache", TFCI_PYTHON_VERSION="3.14", TFCI_OUTPUT_DIR="my out"
    )
    assert "--repo_env=HERMETIC_PYTHON_VERSION=3.14" in arguments
    assert f"--disk_cache={repository}/my out/cache" in arguments


def test_a_path_names_a_file_of_ones_own(repository):
    (repository / "mine").write_text("TFCI_BAZEL_FLAGS='--jobs=1 -s'")
    arguments = bazel_arguments(repository, TFCI=f"{repository}/mine,no_disk_cache")
    assert {"--jobs=1", "-s", "--disk_cache="} <= set(arguments)


@pytest.mark.parametrize(
    ("script", "variables", "message"),
    [
        ("pycpp.sh", {"TFCI": "py313,linux_x87"}, "TFCI names 'linux_x87'"),
        ("pycpp.sh", {"TFCI": "oldest"}, "only wheel.sh"),
        ("wheel.sh", {"TFCI_DEPENDENCIES": "some"}, "locked, oldest or newest, not 'some'"),
        ("wheel.sh", {"TFCI": "newest"}, "made no wheel"),
        ("wheel.sh", {"TFCI": "linux_arm64"}, "linux_arm64 has no wheel"),
        ("bisect.sh", {}, "TF_BISECT_GOOD must name a commit"),
    ],
)
def test_mistakes_are_refused(repository, script, variables, message):
    result = run(repository, script, **variables)
    assert result.returncode == 2 and message in result.stderr


@pytest.mark.parametrize(("script", "files"), [("pycpp.sh", ""), ("wheel.sh", "newest")])
def test_a_failed_test_fails_the_script(repository, script, files):
    (repository / "status").write_text("3")
    assert run(repository, script, TFCI=files).returncode == 3


def test_a_wheel_that_cannot_be_installed_is_not_left_behind(repository):
    built = repository / "bazel-bin/tensorflow/tools"
    wheel = "pip_package/wheel_house/rillflow-1-cp311-cp311-manylinux_2_28_x86_64.whl"
    for name in (wheel, "lib_package/libtensorflow.tar.gz"):
        (built / name).parent.mkdir(parents=True)
        (built / name).touch()
    result = run(repository, "wheel.sh", TFCI="newest")
    assert result.returncode != 0 and "python3" in result.stderr
    assert os.listdir(repository / "dist") == ["reports"]


def test_the_settings_reach_the_container(repository):
    docker = str(repository / "tools/docker")
    lines = bazel_arguments(
        repository, "//a", TFCI="container,py314,cuda", TFCI_CONTAINER_PROGRAM=docker
    )
    assert lines.count("docker run") == 1
    assert {"docker --gpus=all", f"docker --volume={repository}:{repository}"} <= set(lines)
    assert "--repo_env=HERMETIC_PYTHON_VERSION=3.14" in lines and lines[-1] == "//a"


def bisect(repository, statuses):
    """Commits a history in which Bazel ends with `statuses`, and bisects it."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run([*git, "init", "--quiet"], check=True)
    for number, status in enumerate(statuses):
        (repository / "status").write_text(status)
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run(
            [*git, "commit", "-q", "--allow-empty", "-m", f"change {number}"], check=True
        )
    (repository / "status").write_text("uncommitted")
    good = f"HEAD~{len(statuses) - 1}"
    result = run(repository, "bisect.sh", "//a", TF_BISECT_GOOD=good, TF_BISECT_BAD="HEAD")
    assert (repository / "status").read_text() == "uncommitted"
    return result


@pytest.mark.parametrize(
    ("statuses", "culprit"), [("03", 1), ("0000333", 4), ("44411", 3), ("0111110333", 7)]
)
def test_bisect_finds_the_commit(repository, statuses, culprit):
    result = bisect(repository, statuses)
    assert result.returncode == 0, result.stderr
    assert re.findall(r"change (\d+)", result.stdout) == [str(culprit)]


@pytest.mark.parametrize(
    ("statuses", "message"),
    [
        ("33", "already fails its tests"),
        ("00", "at TF_BISECT_BAD the target works"),
        ("083", "ended with status 8"),
        ("013", "could be any of"),
    ],
)
def test_bisect_does_not_guess(repository, statuses, message):
    result = bisect(repository, statuses)
    assert result.returncode == 2 and message in result.stderr


@pytest.mark.parametrize("package", ["absl-py", "keras", "ml_dtypes", "numpy", "protobuf"])
def test_the_oldest_constraints_are_the_wheels_lower_bounds(package):
    constraints = Path("ci/official/oldest_constraints.txt").read_text()
    oldest = re.search(rf"^{package}==([\d.]+)", constraints, re.MULTILINE)[1]
    dependencies = tomllib.loads(Path("pyproject.toml").read_text())["project"]["dependencies"]
    assert f"{package}>={oldest.removesuffix('.0')}" in dependencies
