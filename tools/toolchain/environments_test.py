import re
import tomllib

import pytest

from tools.toolchain import cache, conda, environments, pypi

SPECS = tomllib.loads((conda.LOCKS / "environments.toml").read_text())


def test_a_lock_survives_formatting_and_parsing():
    packages = [
        conda.Package("linux-64", "gxx_impl_linux-64-14.4.0-h1_7.conda", "ab"),
        conda.Package("noarch", "tzdata-2026c-0.tar.bz2", "cd"),
    ]
    assert conda.parse_lock(conda.format_lock(packages[::-1])) == packages
    assert packages[0].identity() == ["gxx_impl_linux-64", "14.4.0", "h1_7"]
    assert packages[1].identity() == ["tzdata", "2026c", "0"]


@pytest.mark.parametrize("name", SPECS)
def test_conda_locks_follow_their_pins(name):
    locked = dict(package.identity()[:2] for package in conda.parse_lock(conda.read_lock(name)))
    for spec in SPECS[name]:
        package, version, *_ = [*spec.split(), ""]
        assert locked[package].startswith(version.strip("=.*"))


@pytest.mark.parametrize("version", environments.PYTHON_VERSIONS)
def test_python_locks_hash_every_requirement(version):
    lock = environments.requirements_lock(version).read_text()
    hashed = re.findall(r"^([\w-]+)==\S+ \\\n +--hash=sha256:", lock, re.MULTILINE)
    wanted = re.findall(r"^[\w-]+", (pypi.LOCKS / "requirements.in").read_text(), re.MULTILINE)
    assert {name.replace("_", "-") for name in wanted} <= set(hashed)
    assert f"python-{version}" in SPECS


def test_every_lock_has_the_pins_that_update_locks_makes_it_from():
    assert {lock.stem for lock in conda.LOCKS.glob("*.lock")} == set(SPECS)
    locked = {lock.name.partition("_lock")[0] for lock in pypi.LOCKS.glob("*.txt")}
    assert locked == {source.stem for source in pypi.LOCKS.glob("*.in")}


def test_no_lock_names_a_host():
    locks = [*conda.LOCKS.glob("*.lock"), *pypi.LOCKS.glob("*lock*")]
    assert locks
    assert [lock.name for lock in locks if "://" in lock.read_text()] == []


def test_an_unknown_python_is_refused():
    with pytest.raises(cache.SetupError, match=r"one of 3\.11.*not '3\.9'"):
        environments.ensure_python("3.9")
