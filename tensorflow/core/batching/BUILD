load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:batching_users"])

tf_cc_library(
    name = "rules",
    srcs = ["rules.cc"],
    hdrs = ["rules.h"],
    deps = ["//tensorflow/core/runtime"],
)

tf_cc_library(
    name = "vectorize",
    srcs = [
        "batch_loop.cc",
        "batch_loop.h",
        "custom_gradient.cc",
        "custom_gradient.h",
        "vectorize.cc",
    ],
    hdrs = ["vectorize.h"],
    deps = [
        ":rules",
        "//tensorflow/core/runtime",
    ],
)
