load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "parsing",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/formats:descriptors",
        "//tensorflow/core/formats:tensor_proto",
        "//tensorflow/core/formats:wire",
        "//tensorflow/core/formats/limits",
        "//tensorflow/core/ops/strings:text",
        "//tensorflow/core/runtime",
        "//third_party:zlib",
    ],
)
