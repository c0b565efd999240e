load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "nested",
    srcs = ["run_kernel.cc"],
    hdrs = ["run_kernel.h"],
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/framework:op",
        "//tensorflow/core/kernels/cpu/elementwise:broadcast",
        "//tensorflow/core/kernels/cpu/elementwise:cast",
    ],
)
