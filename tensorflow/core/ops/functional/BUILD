load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "functional",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/batching:rules",
        "//tensorflow/core/batching:vectorize",
        "//tensorflow/core/ops/list",
        "//tensorflow/core/runtime",
        "//tensorflow/core/runtime:executor",
    ],
)
