load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:kernels_users"])

tf_cc_library(
    name = "contraction",
    srcs = ["contraction.cc"],
    hdrs = ["contraction.h"],
    deps = [
        "//tensorflow/core/kernels/cpu/gemm:matmul",
        "//tensorflow/core/kernels/cpu/movement",
        "//tensorflow/core/kernels/cpu/reduction:reduce",
    ],
)

tf_cc_library(
    name = "solve",
    srcs = ["solve.cc"],
    hdrs = ["solve.h"],
    deps = [
        "//tensorflow/core/framework:tensor",
        "//third_party:eigen",
    ],
)
