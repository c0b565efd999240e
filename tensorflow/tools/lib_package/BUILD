load("@rules_python//python:defs.bzl", "py_binary")
load("//third_party:licenses.bzl", "bundled_licenses")
load("//tools/build:rules.bzl", "GCC", "pytest_test")

bundled_licenses(
    name = "licenses",
    target = "//tensorflow:libtensorflow.so",
)

genrule(
    name = "libtensorflow",
    srcs = [
        "tensorflow.pc",
        ":licenses",
        "//:LICENSE",
        "//tensorflow:libtensorflow.so",
        "//tensorflow/c:header_files",
    ],
    outs = ["libtensorflow.tar.gz"],
    cmd = "$(location :build_tarball) $@ $(location @compiler//:bin/patchelf) " +
          "$(location @compiler//:bin/strip) $(SRCS)",
    tools = [
        ":build_tarball",
        "@compiler//:bin/patchelf",
        "@compiler//:bin/strip",
    ],
)

py_binary(
    name = "build_tarball",
    srcs = [
        "build_tarball.py",
        "//tensorflow/tools/pip_package:native_libraries.py",
    ],
)

pytest_test(
    name = "tarball_test",
    src = "tarball_test.py",
    data = [
        ":libtensorflow",
        "//tensorflow/examples/c_programs:train.c",
    ],
    env = {"CC": GCC},
    tags = ["packaging"],
    target_compatible_with = select({
        "//tools/build:asan": ["@platforms//:incompatible"],
        "//tools/build:tsan": ["@platforms//:incompatible"],
        "//conditions:default": [],
    }),
)
