load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "callback",
    hdrs = ["callback.h"],
    visibility = ["//tensorflow/core:ops_users"],
    deps = ["//tensorflow/core/framework:op"],
)

tf_cc_library(
    name = "callbacks",
    srcs = ["callback_ops.cc"],
    visibility = ["//tensorflow/core:ops_users"],
    deps = [":callback"],
)
