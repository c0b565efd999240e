load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/c:__subpackages__"])

tf_cc_library(
    name = "session",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//tensorflow/c/graph",
        "//tensorflow/core/formats/checkpoint",
        "//tensorflow/core/platform:file_system",
    ],
)
