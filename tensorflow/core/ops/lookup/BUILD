load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "lookup",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/ops/resources",
        "//tensorflow/core/ops/strings:text",
        "//tensorflow/core/platform:file_system",
        "//tensorflow/core/platform:fingerprint",
    ],
)
