load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "mutex",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/runtime",
        "//tensorflow/core/runtime:turn_lock",
    ],
)
