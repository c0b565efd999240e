load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/c:__subpackages__"])

tf_cc_library(
    name = "graph",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//tensorflow/c/basics",
        "//tensorflow/core/framework:io_permission",
        "//tensorflow/core/runtime:executor",
    ],
)
