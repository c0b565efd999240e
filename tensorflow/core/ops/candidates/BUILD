load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "candidates",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/ops/checks",
        "//tensorflow/core/ops/random:stream",
        "//tensorflow/core/platform:file_system",
        "//tensorflow/core/runtime",
    ],
)
