load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "limits",
    srcs = ["limits.cc"],
    hdrs = ["limits.h"],
    visibility = ["//tensorflow/core:formats_users"],
    deps = ["//tensorflow/core/platform"],
)
