load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "resources",
    srcs = ["shared_resources.cc"],
    hdrs = ["shared_resources.h"],
    visibility = ["//tensorflow/core:ops_users"],
    deps = ["//tensorflow/core/framework:op"],
)
