load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:kernels_users"])

tf_cc_library(
    name = "grid",
    srcs = ["grid.cc"],
    hdrs = ["grid.h"],
    # So that GCC vectorizes the clamping and rounding.
    copts = [
        "-fno-trapping-math",
        "-fvect-cost-model=dynamic",
    ],
    deps = ["//tensorflow/core/framework:tensor"],
)
