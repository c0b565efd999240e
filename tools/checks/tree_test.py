import json

from tools.checks import build_graph, tree


def test_files_and_folders_may_not_differ_only_in_case():
    files = ["a/BUILD", "a/build/x.py", "b/Op.h", "b/op.h", "b/op.cc", "c/op.h"]
    assert tree.case_clashes(files) == [
        "a/BUILD and a/build differ only in case",
        "b/Op.h and b/op.h differ only in case",
    ]


def test_a_source_file_needs_a_target():
    rules = [
        {"name": "//a:b", "ruleInput": ["//a:c/d.cc", "//:e.py", "@other//a:f.h"]},
        {"name": "//a:empty"},
    ]
    owners = build_graph.parse_owners(json.dumps({"rule": rule}) for rule in rules)
    assert owners == {"a/c/d.cc": ["//a:b"], "e.py": ["//a:b"]}
    files = ["a/c/d.cc", "e.py", "a/f.h", "a/notes.md"]
    assert tree.files_without_target(files, owners) == ["a/f.h belongs to no target"]
