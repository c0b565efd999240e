load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:formats_users"])

tf_cc_library(
    name = "images",
    srcs = glob(["*.cc"]) + ["decoders.h"],
    hdrs = ["codecs.h"],
    deps = [
        "//tensorflow/core/formats/limits",
        "//tensorflow/core/framework:tensor",
        "//third_party:gif",
        "//third_party:jpeg",
        "//third_party:jxl",
        "//third_party:png",
        "//third_party:webp",
    ],
)
