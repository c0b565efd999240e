load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "reduction",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/batching:rules",
        "//tensorflow/core/kernels/cpu/reduction:order",
        "//tensorflow/core/kernels/cpu/reduction:reduce",
        "//tensorflow/core/kernels/cpu/reduction:scan",
        "//tensorflow/core/kernels/cpu/reduction:segment",
        "//tensorflow/core/ops/checks",
        "//tensorflow/core/runtime",
    ],
)
