load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "summary",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/formats:tensor_proto",
        "//tensorflow/core/formats/records",
        "//tensorflow/core/ops/resources",
        "//tensorflow/core/runtime:turn_lock",
    ],
)
