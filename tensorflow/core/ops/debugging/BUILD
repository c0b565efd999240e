load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "debugging",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/ops/callbacks:callback",
        "//tensorflow/core/platform:file_system",
        "//tensorflow/core/runtime",
    ],
)
