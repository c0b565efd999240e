import datetime
import tomllib
from pathlib import Path

import pytest

from tools.release.version import stamp

NIGHT = datetime.date(2027, 1, 2)


@pytest.mark.parametrize(
    ("present", "release", "night", "expected"),
    [
        ("0.1.0", "1.2.0rc1", None, "1.2.0rc1"),
        ("0.1.0", None, NIGHT, "0.1.0.dev20270102"),
        ("0.1.0", "0.2.0", NIGHT, "0.2.0.dev20270102"),
        ("0.1.0.dev20261231", None, NIGHT, "0.1.0.dev20270102"),
        ("0.1.0.dev20261231", "0.1.0", None, "0.1.0"),
    ],
)
def test_stamping(present, release, night, expected):
    text = f'version = "{expected}"\n'
    assert stamp(f'version = "{present}"\n', release, night) == (expected, text)


@pytest.mark.parametrize("release", ["", "1.2", "v1.2.0", "1.02.0", "1.2.0-rc1", '1.2.0"\n'])
def test_other_spellings_are_refused(release):
    with pytest.raises(ValueError, match="a version looks like"):
        stamp('version = "0.1.0"', release, None)


def test_nothing_else_in_the_project_changes():
    text = Path("pyproject.toml").read_text()
    expected = tomllib.loads(text)
    expected["project"]["version"] = "9.8.7"
    assert tomllib.loads(stamp(text, "9.8.7", None)[1]) == expected
