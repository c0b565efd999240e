load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "ctc",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/ops/checks",
        "//tensorflow/core/ops/nested",
        "//tensorflow/core/ops/sparse:family",
        "//tensorflow/core/runtime",
    ],
)
