load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "overlap",
    srcs = ["early_starts.cc"],
    visibility = ["//tensorflow/core/compiler:__pkg__"],
    deps = ["//tensorflow/core/compiler"],
)
