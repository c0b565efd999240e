load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "image",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/batching:rules",
        "//tensorflow/core/formats/images",
        "//tensorflow/core/kernels/cpu/image",
        "//tensorflow/core/kernels/cpu/random:distributions",
        "//tensorflow/core/ops/array:family",
        "//tensorflow/core/ops/checks",
        "//tensorflow/core/ops/nested",
        "//tensorflow/core/ops/window",
        "//tensorflow/core/runtime",
    ],
)
