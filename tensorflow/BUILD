load("@rules_python//python:defs.bzl", "py_library")
load("//tools/build:c_library.bzl", "tf_include_folder", "tf_library_aliases")
load("//tools/build:rules.bzl", "tf_py_library", "tf_py_tests")
load("//tools/build:schemas.bzl", "tf_schema_py_modules")
load("//tools/build:shared_libraries.bzl", "tf_core_backend", "tf_core_library")

package(default_visibility = ["//visibility:public"])

tf_core_library(
    name = "libtensorflow.so",
    deps = [
        "//tensorflow/c",
        "//tensorflow/core",
    ],
)

tf_include_folder(
    name = "c_headers",
    headers = ["//tensorflow/c:header_files"],
)

tf_library_aliases(
    name = "library_aliases",
    aliases = [
        "libtensorflow_cc.so.2",
        "libtensorflow_framework.so.2",
    ],
    library = "libtensorflow.so",
)

tf_core_backend(
    name = "librillflow_cuda.so",
    tags = ["cuda"],
    deps = ["//tensorflow/core/cuda"],
)

# The whole Python package. New files and folders join it by themselves.
tf_py_library(
    name = "tensorflow_py",
    data = [
        ":c_headers",
        ":library_aliases",
    ] + select({
        "//tools/build:cuda": [":librillflow_cuda.so"],
        "//conditions:default": [],
    }),
    exclude = [
        "benchmarks",
        "c",
        "core",
        "examples",
        "fuzzing",
        "python/testing",
        "tools",
    ],
    visibility = ["//visibility:public"],
    deps = [":messages_py"],
)

tf_schema_py_modules(
    name = "message_modules",
    srcs = ["//tensorflow/core/formats:schemas"],
)

py_library(
    name = "messages_py",
    srcs = [":message_modules"],
)

# What every Python test may import, and the wheel leaves out.
py_library(
    name = "testing_py",
    testonly = True,
    srcs = glob(
        ["python/testing/**/*.py"],
        allow_empty = True,
        exclude = ["**/*_test.py"],
    ),
    deps = [
        "//tensorflow/" + path
        for path in subpackages(
            include = ["python/testing"],
            allow_empty = True,
        )
    ],
)

tf_py_tests(
    size = "medium",
    data = [":test_files"],
)
