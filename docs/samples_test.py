"""Runs the `python` blocks of each page, in order, as one program in an empty folder.

The program starts with `tf` and `np` imported. A sketch that cannot run is fenced as `py`.
"""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

PAGES = sorted([*Path().glob("*.md"), *Path("docs").glob("*.md")])
BLOCK = re.compile(r"^ *```python\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def program_of(text):
    """Each line keeps its number, so that a traceback's is the page's."""
    program = "import numpy as np, tensorflow as tf"
    for block in BLOCK.finditer(text):
        program += "\n" * (text.count("\n", 0, block.start(1)) - program.count("\n"))
        program += textwrap.dedent(block[1])
    return program


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_only_python_blocks_are_taken():
    text = "# Title\n```python\na = 1\n```\n```sh\nls\n```\n```python\nb = 2\n```\n"
    assert program_of(text).splitlines()[1:] == ["", "a = 1", "", "", "", "", "", "b = 2"]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=str
)
def test_the_samples_run(page, tmp_path):
    script = tmp_path / f"{page.stem}_samples.py"
    script.write_text(program_of(page.read_text()))
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    result = subprocess.run(
        [sys.executable, script], cwd=tmp_path, env=variables, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    for stated in re.findall(r"^print\(.*\)  # ([-\d.]+)$", script.read_text(), re.MULTILINE):
        printed = map(float, re.findall(r"^-?[\d.]+$", result.stdout, re.MULTILINE))
        assert pytest.approx(float(stated), rel=1e-3) in list(printed)


def test_links_between_pages_lead_somewhere():
    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\(([\w./]+\.md)?(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page}: {name}#{anchor}")
    assert broken == []
