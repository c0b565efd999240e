import pytest

from tools.checks import lint

SELECTORS = {
    "ruff": lint.is_python,
    "mypy": lint.is_typed_python,
    "clang-format": lint.is_c_family,
    "buildifier": lint.is_starlark,
    "shellcheck": lint.is_shell,
}


@pytest.mark.parametrize(
    ("path", "tools"),
    [
        ("tensorflow/math.py", {"ruff", "mypy"}),
        ("tensorflow/python/ops/math_test.py", {"ruff"}),
        ("tensorflow/python/testing/table.py", {"ruff"}),
        ("tools/bazel", {"ruff"}),
        ("tensorflow/core/tensor.h", {"clang-format"}),
        ("tensorflow/BUILD", {"buildifier"}),
        ("third_party/python.BUILD.tpl", {"buildifier"}),
        ("ci/official/wheel.sh", {"shellcheck"}),
        (".ci/run", {"shellcheck"}),
        ("README.md", set()),
    ],
)
def test_each_file_goes_to_its_tools(path, tools):
    assert {name for name, reads in SELECTORS.items() if reads(path)} == tools


def test_caches_and_outputs_are_not_sources(tmp_path):
    for name in ("a/b.py", "a/__pycache__/b.pyc", ".mypy_cache/c.py", "d.cc"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "bazel-bin").symlink_to(tmp_path / "a")
    assert lint.source_files(tmp_path, [tmp_path]) == ["a/b.py", "d.cc"]
    assert lint.source_files(tmp_path, [tmp_path / "d.cc"]) == ["d.cc"]
