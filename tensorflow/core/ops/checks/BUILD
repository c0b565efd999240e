load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "checks",
    srcs = ["checks.cc"],
    hdrs = ["checks.h"],
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/framework:op",
        "//tensorflow/core/platform",
    ],
)
