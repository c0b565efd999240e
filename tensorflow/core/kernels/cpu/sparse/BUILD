load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:kernels_users"])

tf_cc_library(
    name = "sparse",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//tensorflow/core/framework:tensor",
        "//tensorflow/core/kernels/cpu/movement",
        "//tensorflow/core/platform",
    ],
)
