load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "serialization",
    srcs = glob(["*.cc"]),
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/formats:tensor_proto",
        "//tensorflow/core/formats/graphs",
        "//tensorflow/core/runtime",
    ],
)
