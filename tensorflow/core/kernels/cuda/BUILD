load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:kernels_users"])

tf_cc_library(
    name = "arguments",
    hdrs = ["arguments.h"],
)

# The text that the backend hands to NVRTC.
filegroup(
    name = "sources",
    srcs = glob(["*.h"]) + ["//tensorflow/core/kernels/cpu/elementwise:shared_formulas"],
)
