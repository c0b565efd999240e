load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:ops_users"])

tf_cc_library(
    name = "summable",
    srcs = ["summable.cc"],
    hdrs = ["summable.h"],
    implementation_deps = [
        "//tensorflow/core/framework:accelerator",
        "//tensorflow/core/runtime",
    ],
    deps = ["//tensorflow/core/framework:op"],
)

tf_cc_library(
    name = "list",
    srcs = glob(
        ["*.cc"],
        exclude = ["summable.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = ["summable.h"],
    ),
    deps = [
        ":summable",
        "//tensorflow/core/kernels/cpu/movement",
        "//tensorflow/core/ops/checks",
        "//tensorflow/core/runtime",
    ],
)
