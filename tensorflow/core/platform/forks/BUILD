load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "forks",
    srcs = ["forks.cc"],
    hdrs = glob(["*.h"]),
    linkopts = ["-pthread"],
    visibility = ["//tensorflow/core:platform_users"],
)
