load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/c:__subpackages__"])

# Ops, kernels and file systems from shared libraries, and the services that those call.
tf_cc_library(
    name = "plugins",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    linkopts = ["-ldl"],
    deps = [
        "//tensorflow/c/graph",
        "//tensorflow/core/platform:file_system",
    ],
)
