load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/c:__subpackages__"])

filegroup(
    name = "header_files",
    srcs = glob(["*.h"]),
)

tf_cc_library(
    name = "eager",
    srcs = glob([
        "internal/*.cc",
        "internal/*.h",
    ]),
    deps = [
        "//tensorflow/c/basics",
        "//tensorflow/c/graph",
        "//tensorflow/core/formats/dlpack",
        "//tensorflow/core/ops/parallel",
    ],
)
