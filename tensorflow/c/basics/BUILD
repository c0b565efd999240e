load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/c:__subpackages__"])

# Statuses, buffers, tensors, device lists and functions: what graphs and eager mode share.
tf_cc_library(
    name = "basics",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    implementation_deps = ["//tensorflow/core/formats:wire"],
    deps = [
        "//tensorflow/c:headers",
        "//tensorflow/core/formats:messages",
        "//tensorflow/core/formats:tensor_proto",
        "//tensorflow/core/formats/graphs",
        "//tensorflow/core/platform:fingerprint",
        "//tensorflow/core/runtime",
    ],
)
