load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "basic",
    srcs = glob(["*.cc"]),
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/batching:rules",
        "//tensorflow/core/ops/array:family",
        "//tensorflow/core/runtime",
    ],
)
