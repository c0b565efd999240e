load("//tools/build:rules.bzl", "tf_cc_library", "tf_cc_test")

package(default_visibility = ["//tensorflow/core:kernels_users"])

tf_cc_library(
    name = "convolution",
    srcs = [
        "convolution.cc",
        "window_matrix.cc",
        "window_matrix.h",
    ],
    hdrs = ["convolution.h"],
    deps = ["//tensorflow/core/kernels/cpu/gemm:engine"],
)

tf_cc_test(
    name = "convolution_test",
    srcs = ["convolution_test.cc"],
    deps = [
        ":convolution",
        "//tensorflow/core/kernels/cpu/gemm:test_support",
    ],
)
