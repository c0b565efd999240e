load("//tools/build:rules.bzl", "tf_cc_library", "tf_cc_test")

package(default_visibility = ["//tensorflow/core:platform_users"])

# Part of the C API, at the path where programs expect it.
exports_files(["ctstring.h"])

tf_cc_library(
    name = "platform",
    srcs = glob(
        ["*.cc"],
        exclude = [
            "*_test.cc",
            "*file*",
            "fingerprint.cc",
        ],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [
            "*file*",
            "ctstring.h",
            "fingerprint.h",
        ],
    ),
    implementation_deps = ["//tensorflow/core/platform/forks"],
    linkopts = ["-pthread"],
)

tf_cc_library(
    name = "fingerprint",
    srcs = ["fingerprint.cc"],
    hdrs = ["fingerprint.h"],
)

tf_cc_library(
    name = "file_system",
    srcs = glob(
        ["*file*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(
        ["*file*.h"],
        exclude = ["file_signals.h"],
    ),
    implementation_deps = [
        ":file_signals",
        "//tensorflow/core/platform/forks",
    ],
    deps = [
        ":platform",
        "//third_party:zlib",
    ],
)

tf_cc_library(
    name = "file_signals",
    hdrs = ["file_signals.h"],
)

tf_cc_test(
    name = "platform_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":fingerprint",
        ":platform",
    ],
)
