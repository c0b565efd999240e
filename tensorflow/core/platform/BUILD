load("//tools/build:rules.bzl", "tf_cc_library", "tf_cc_test")

package(default_visibility = ["//tensorflow/core:platform_users"])

tf_cc_library(
    name = "platform",
    srcs = glob(
        ["*.cc"],
        exclude = [
            "*_test.cc",
            "fingerprint.cc",
        ],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = ["fingerprint.h"],
    ),
    linkopts = ["-pthread"],
)

tf_cc_library(
    name = "fingerprint",
    srcs = ["fingerprint.cc"],
    hdrs = ["fingerprint.h"],
)

tf_cc_test(
    name = "platform_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":fingerprint",
        ":platform",
    ],
)
