from tools.checks import tidy


def test_fragments_are_read_through_their_users(tmp_path):
    (tmp_path / "tensorflow").mkdir()
    includes = {"a-inl.h": "b-inl.h", "b-inl.h": "a-inl.h", "user.cc": "b-inl.h", "other.cc": "c.h"}
    for name, included in includes.items():
        (tmp_path / "tensorflow" / name).write_text(f'#include "tensorflow/{included}"\n')
    changed = ["tensorflow/a-inl.h", "tensorflow/c.h", "tensorflow/d.py"]
    assert tidy.units_of(changed, tmp_path) == ["tensorflow/c.h", "tensorflow/user.cc"]
