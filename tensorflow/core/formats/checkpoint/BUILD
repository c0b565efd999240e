load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:formats_users"])

tf_cc_library(
    name = "checkpoint",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//tensorflow/core/formats:messages",
        "//tensorflow/core/formats:tensor_proto",
        "//tensorflow/core/formats/records",
    ],
)
