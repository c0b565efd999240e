load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "random",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["stream.*"],
    ),
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        ":stream",
        "//tensorflow/core/kernels/cpu/movement",
        "//tensorflow/core/kernels/cpu/random:distributions",
        "//tensorflow/core/kernels/cpu/random:variates",
        "//tensorflow/core/ops/checks",
        "//tensorflow/core/runtime",
    ],
)

tf_cc_library(
    name = "stream",
    srcs = ["stream.cc"],
    hdrs = ["stream.h"],
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/framework:op",
        "//tensorflow/core/kernels/cpu/random:distributions",
    ],
)
