load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "parallel",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/framework:replica",
        "//tensorflow/core/ops/debugging",
        "//tensorflow/core/ops/nested",
        "//tensorflow/core/runtime",
    ],
)
