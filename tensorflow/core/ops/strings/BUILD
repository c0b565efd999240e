load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:ops_users"])

SHARED = [
    "each_string.cc",
    "number_text.cc",
]

# What the other families that read text need too.
tf_cc_library(
    name = "text",
    srcs = SHARED,
    hdrs = [
        "each_string.h",
        "number_text.h",
    ],
    deps = ["//tensorflow/core/framework:op"],
)

tf_cc_library(
    name = "strings",
    srcs = ["encodings.h"] + glob(
        ["*.cc"],
        exclude = SHARED,
    ),
    deps = [
        ":text",
        "//tensorflow/core/ops/checks",
        "//tensorflow/core/platform:fingerprint",
        "//third_party:re2",
        "//third_party:utf8proc",
    ],
)
