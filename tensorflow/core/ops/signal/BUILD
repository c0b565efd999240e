load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "signal",
    srcs = glob(["*.cc"]),
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/batching:rules",
        "//tensorflow/core/kernels/cpu/fourier",
        "//tensorflow/core/runtime",
    ],
)
