load("//tools/build:rules.bzl", "tf_cc_library", "tf_cc_test")

package(default_visibility = ["//tensorflow/core:kernels_users"])

tf_cc_library(
    name = "targets",
    srcs = ["targets.cc"],
    hdrs = ["targets.h"],
    deps = [
        "//tensorflow/core/platform",
        "//third_party:highway",
    ],
)

# What a SIMD kernel depends on.
tf_cc_library(
    name = "simd",
    textual_hdrs = [
        "polynomial-inl.h",
        "trigonometry-inl.h",
        "vector_math-inl.h",
    ],
    deps = [
        ":targets",
        "//third_party:highway",
    ],
)

tf_cc_library(
    name = "test_support",
    testonly = True,
    hdrs = ["test_support.h"],
    deps = [
        ":targets",
        "//third_party:gtest",
    ],
)

tf_cc_test(
    name = "targets_test",
    srcs = ["targets_test.cc"],
    deps = [":targets"],
)
