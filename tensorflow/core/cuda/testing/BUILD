load("@rules_python//python:defs.bzl", "py_library")
load("//tools/build:rules.bzl", "GCC", "pytest_test")

STAND_IN = "//tensorflow/core/cuda/stand_in:libstand_in.so"

PRELUDE = "//tensorflow/core/cuda/stand_in:host_prelude.h"

# Those that mean something only on the stand-in.
WITHOUT_GPU = [
    "nvrtc_test.py",
    "survey_test.py",
]

py_library(
    name = "support",
    testonly = True,
    srcs = glob(
        ["*.py"],
        exclude = ["*_test.py"],
    ),
    data = ["//tensorflow:test_files"],
    tags = ["cuda"],
    deps = [
        "//tensorflow:tensorflow_py",
        "//tensorflow:testing_py",
        "//tensorflow/benchmarks:library",
    ],
)

# Each other file runs on a real GPU, and on the stand-in.
[
    pytest_test(
        name = test.removesuffix("_test.py") + "_gpu_test",
        size = "medium",
        src = test,
        tags = [
            "cuda",
            "gpu",
        ],
        deps = [":support"],
    )
    for test in glob(
        ["*_test.py"],
        exclude = WITHOUT_GPU,
    )
]

[
    pytest_test(
        name = test.removesuffix(".py"),
        size = "medium",
        src = test,
        data = [
            PRELUDE,
            STAND_IN,
            "//tensorflow/core/kernels/cuda:sources",
            "@cuda//:nvrtc",
        ],
        env = {
            "REAL_NVRTC": "$(rootpaths @cuda//:nvrtc)",
            "STAND_IN_COMPILER": GCC,
            "STAND_IN_LIBRARY": "$(rootpath %s)" % STAND_IN,
            "STAND_IN_PRELUDE": "$(rootpath %s)" % PRELUDE,
        },
        tags = ["cuda"],
        deps = [":support"],
    )
    for test in glob(["*_test.py"])
]
