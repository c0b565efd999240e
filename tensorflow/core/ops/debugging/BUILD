load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "debugging",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//tensorflow/core:__subpackages__"],
    deps = [
        "//tensorflow/core/ops/callbacks:callback",
        "//tensorflow/core/runtime",
    ],
)
