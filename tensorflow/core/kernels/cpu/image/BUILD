load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:kernels_users"])

tf_cc_library(
    name = "image",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    copts = ["-fvect-cost-model=dynamic"],
    deps = [
        "//tensorflow/core/framework:tensor",
        "//tensorflow/core/kernels/cpu/elementwise:cast",
        "//tensorflow/core/platform",
    ],
)
