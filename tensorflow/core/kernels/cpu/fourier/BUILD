load("//tools/build:rules.bzl", "tf_cc_library", "tf_cc_test")

package(default_visibility = ["//tensorflow/core:kernels_users"])

tf_cc_library(
    name = "fourier",
    srcs = [
        "butterflies.cc",
        "butterflies.h",
        "fourier.cc",
    ],
    hdrs = ["fourier.h"],
    deps = [
        "//tensorflow/core/framework:tensor",
        "//tensorflow/core/kernels/cpu/simd",
        "//tensorflow/core/platform",
        "//third_party:highway",
    ],
)

tf_cc_test(
    name = "fourier_test",
    srcs = ["fourier_test.cc"],
    deps = [
        ":fourier",
        "//tensorflow/core/kernels/cpu/simd:test_support",
    ],
)
