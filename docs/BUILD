load("//tools/build:rules.bzl", "tf_py_tests")

tf_py_tests(
    size = "medium",
    data = glob(["*.md"]) + ["//:pages"],
)
