load("//tools/build:rules.bzl", "tf_py_binary", "tf_py_tests")

EXAMPLES = [
    "classify_images",
    "classify_text",
    "export_and_serve",
    "train_digits",
]

[tf_py_binary(name = name) for name in EXAMPLES]

tf_py_tests(deps = EXAMPLES)
