load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:kernels_users"])

tf_cc_library(
    name = "image",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    # Without traps, both sides of a choice may be computed, as vectors need.
    copts = [
        "-fvect-cost-model=dynamic",
        "-fno-trapping-math",
    ],
    deps = [
        "//tensorflow/core/framework:tensor",
        "//tensorflow/core/kernels/cpu/elementwise:cast",
        "//tensorflow/core/kernels/cpu/reduction:reduce",
        "//tensorflow/core/platform",
    ],
)
