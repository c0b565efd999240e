load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "quantization",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/kernels/cpu/elementwise:cast",
        "//tensorflow/core/kernels/cpu/quantization:grid",
        "//tensorflow/core/ops/nested",
        "//tensorflow/core/runtime",
    ],
)
