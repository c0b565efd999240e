load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "windows",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//tensorflow/core:compiler_users"],
    deps = [
        "//tensorflow/core/compiler",
        "//tensorflow/core/kernels/cpu/convolution",
        "//tensorflow/core/kernels/cpu/convolution:winograd",
        "//tensorflow/core/kernels/cpu/nn",
        "//tensorflow/core/ops/window",
        "//tensorflow/core/runtime",
    ],
)
