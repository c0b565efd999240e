load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:ops_users"])

tf_cc_library(
    name = "window",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//tensorflow/core/framework:op",
        "//tensorflow/core/kernels/cpu/movement",
        "//tensorflow/core/kernels/cpu/nn:windows",
        "//tensorflow/core/ops/nested",
    ],
)
