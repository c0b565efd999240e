load("//tools/build:rules.bzl", "tf_py_binary")

tf_py_binary(
    name = "python",
    testonly = True,
    data = ["//:pyproject.toml"],
    deps = ["//tensorflow:testing_py"],
)
