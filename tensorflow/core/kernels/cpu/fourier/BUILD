load("//tools/build:rules.bzl", "tf_cc_library")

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
