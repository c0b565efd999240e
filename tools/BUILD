load("@rules_python//python:defs.bzl", "py_library")
load("//tools/build:rules.bzl", "pytest_test", "tf_py_binary")

tf_py_binary(
    name = "python",
    testonly = True,
    deps = ["//tensorflow:testing_py"],
)

TESTS = glob(["*/*_test.py"])

# These run outside Bazel. The target is for their tests and the benchmark.
py_library(
    name = "tools",
    srcs = ["__init__.py"] + glob(
        ["*/*.py"],
        exclude = TESTS,
    ),
    data = ["//third_party:pins"],
    visibility = ["//tensorflow/benchmarks:__pkg__"],
)

[
    pytest_test(
        name = test.removesuffix(".py"),
        src = test,
        deps = [":tools"],
    )
    for test in TESTS
]
