load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:graph_users"])

tf_cc_library(
    name = "graph",
    srcs = [
        "function.cc",
        "graph.cc",
        "nested_functions.cc",
    ],
    hdrs = [
        "function.h",
        "graph.h",
        "nested_functions.h",
    ],
    deps = ["//tensorflow/core/framework:op"],
)
