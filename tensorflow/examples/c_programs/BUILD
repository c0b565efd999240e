load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//tools/build:rules.bzl", "tf_py_tests")

PROGRAMS = [
    "serve",
    "train",
]

exports_files(["train.c"])

[
    cc_binary(
        name = name,
        srcs = [name + ".c"],
        copts = [
            "-std=c99",
            "-pedantic",
        ],
        deps = ["//tensorflow/c:libtensorflow"],
    )
    for name in PROGRAMS
]

tf_py_tests(data = PROGRAMS)
