load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "data",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/data",
        "//tensorflow/core/formats/records",
        "//tensorflow/core/ops/sparse:boxed_tensor",
        "//tensorflow/core/ops/strings:text",
        "//tensorflow/core/runtime:turn_lock",
    ],
)
