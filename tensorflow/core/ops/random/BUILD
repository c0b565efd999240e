load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "random",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/kernels/cpu/movement",
        "//tensorflow/core/kernels/cpu/random:distributions",
        "//tensorflow/core/runtime",
    ],
)
