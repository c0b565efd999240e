load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "special",
    srcs = glob(["*.cc"]),
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/batching:rules",
        "//tensorflow/core/kernels/cpu/elementwise:broadcast",
        "//tensorflow/core/kernels/cpu/special:functions",
        "//tensorflow/core/kernels/cpu/special:loops",
        "//tensorflow/core/kernels/cpu/special:sobol",
        "//tensorflow/core/ops/checks",
        "//tensorflow/core/ops/math",
        "//tensorflow/core/runtime",
    ],
)
