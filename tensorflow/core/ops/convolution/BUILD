load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:ops_users"])

tf_cc_library(
    name = "family",
    srcs = ["family.cc"],
    hdrs = ["family.h"],
    deps = [
        "//tensorflow/core/batching:rules",
        "//tensorflow/core/ops/nested",
        "//tensorflow/core/ops/window",
        "//tensorflow/core/runtime",
    ],
)

tf_cc_library(
    name = "convolution",
    srcs = [
        "convolution.cc",
        "general_forms.cc",
    ],
    deps = [
        ":family",
        "//tensorflow/core/kernels/cpu/convolution",
        "//tensorflow/core/ops/nested",
        "//tensorflow/core/runtime",
    ],
)
