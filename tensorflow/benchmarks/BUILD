load("@rules_cc//cc:defs.bzl", "cc_binary")
load("@rules_python//python:defs.bzl", "py_binary", "py_library")
load("//tools/build:rules.bzl", "pytest_test", "tf_py_tests")

TESTS = glob(["*_test.py"])

WHEEL = "//tensorflow/tools/pip_package:wheel"

# It does not depend on the package: only the workers import that, from the installed wheel.
py_library(
    name = "library",
    srcs = glob(
        ["**/*.py"],
        exclude = [
            "**/*_test.py",
            "environments.py",
            "main.py",
        ],
    ),
    data = ["rows/c_api.c"],
    visibility = ["//tensorflow/core/cuda/testing:__pkg__"],
)

cc_binary(
    name = "ceilings",
    srcs = ["ceilings_main.cc"],
    deps = [
        "//tensorflow/core/platform",
        "//third_party:highway",
    ],
)

py_binary(
    name = "benchmarks",
    srcs = [
        "environments.py",
        "main.py",
    ],
    args = [
        "--ceilings=$(rootpath :ceilings)",
        "--wheel-house=$(rootpath %s)" % WHEEL,
    ],
    data = [
        "peers.txt",
        ":ceilings",
        WHEEL,
    ],
    main = "main.py",
    deps = [
        ":library",
        "//tools",
    ],
)

[
    pytest_test(
        name = test.removesuffix(".py"),
        src = test,
        deps = [":library"],
    )
    for test in TESTS
]

# The tests of the rows' own code, which do need the package.
tf_py_tests(
    exclude = TESTS,
    deps = [":library"],
)
