load("@rules_python//python:defs.bzl", "py_binary")
load("//third_party:licenses.bzl", "bundled_licenses")
load("//tools/build:rules.bzl", "GCC", "pytest_test")
load(":wheel.bzl", "wheel")

exports_files(["native_libraries.py"])

bundled_licenses(
    name = "licenses",
    target = "//tensorflow:tensorflow_py",
)

wheel(
    name = "wheel",
    metadata = "//:project_metadata",
    notices = [":licenses"],
    package = "//tensorflow:tensorflow_py",
    visibility = ["//visibility:public"],
)

py_binary(
    name = "build_wheel",
    srcs = [
        "build_wheel.py",
        "native_libraries.py",
    ],
)

# It has no other dependency, so `import tensorflow` can find only the wheel.
pytest_test(
    name = "wheel_test",
    src = "wheel_test.py",
    data = [
        ":wheel",
        "//tensorflow/examples/plugins:scale_op.c",
    ],
    env = {"CC": GCC},
    tags = ["packaging"],
    target_compatible_with = select({
        "//tools/build:asan": ["@platforms//:incompatible"],
        "//tools/build:tsan": ["@platforms//:incompatible"],
        "//conditions:default": [],
    }),
)
