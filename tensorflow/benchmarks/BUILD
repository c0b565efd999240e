load("@rules_cc//cc:defs.bzl", "cc_binary")
load("@rules_python//python:defs.bzl", "py_binary", "py_library")
load("//tools/build:rules.bzl", "pytest_test")

TESTS = glob(["*_test.py"])

WHEEL = "//tensorflow/tools/pip_package:wheel"

# It does not depend on the package: only the workers import that, from the installed wheel.
py_library(
    name = "library",
    srcs = glob(
        ["**/*.py"],
        exclude = TESTS + [
            "environments.py",
            "main.py",
        ],
    ),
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
