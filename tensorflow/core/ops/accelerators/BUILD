load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "accelerators",
    srcs = glob(["*.cc"]),
    visibility = ["//tensorflow/core:ops_users"],
    deps = ["//tensorflow/core/runtime"],
)
