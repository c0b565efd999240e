load("//tools/build:rules.bzl", "tf_cc_library", "tf_cc_test")

package(default_visibility = ["//tensorflow/core:kernels_users"])

tf_cc_library(
    name = "windows",
    srcs = ["windows.cc"],
    hdrs = ["windows.h"],
    deps = ["//tensorflow/core/platform"],
)

tf_cc_library(
    name = "loops",
    hdrs = ["block_sums.h"],
    textual_hdrs = ["epilogue-inl.h"],
    deps = [
        "//tensorflow/core/kernels/cpu/gemm:engine",
        "//third_party:highway",
    ],
)

tf_cc_library(
    name = "nn",
    srcs = [
        "average_pooling.cc",
        "batch_norm.cc",
        "depthwise.cc",
        "depthwise_3x3.cc",
        "depthwise_3x3.h",
        "max_pooling.cc",
    ],
    hdrs = [
        "batch_norm.h",
        "depthwise.h",
        "pooling.h",
    ],
    textual_hdrs = ["vectors-inl.h"],
    deps = [
        ":loops",
        ":windows",
        "//tensorflow/core/framework:tensor",
        "//tensorflow/core/kernels/cpu/simd",
        "//tensorflow/core/platform",
        "//third_party:highway",
    ],
)

tf_cc_library(
    name = "softmax",
    srcs = ["softmax.cc"],
    hdrs = ["softmax.h"],
    # Scheduling interleaves the long dependency chains of unrolled vectors.
    copts = [
        "-fschedule-insns",
        "-fsched-pressure",
    ],
    deps = [":nn"],
)

tf_cc_test(
    name = "nn_test",
    srcs = [
        "nn_test.cc",
        "not_finite_test.cc",
    ],
    deps = [
        ":nn",
        ":softmax",
        "//tensorflow/core/kernels/cpu/simd:targets",
    ],
)
