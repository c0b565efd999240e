load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:ops_users"])

tf_cc_library(
    name = "family",
    srcs = ["family.cc"],
    hdrs = ["family.h"],
    deps = [
        "//tensorflow/core/kernels/cpu/movement",
        "//tensorflow/core/kernels/cpu/sparse",
        "//tensorflow/core/ops/checks",
        "//tensorflow/core/ops/nested",
        "//tensorflow/core/runtime",
    ],
)

tf_cc_library(
    name = "boxed_tensor",
    hdrs = ["boxed_tensor.h"],
    deps = ["//tensorflow/core/framework:tensor"],
)

tf_cc_library(
    name = "sparse",
    srcs = glob(["*_ops.cc"]),
    deps = [
        ":boxed_tensor",
        ":family",
        "//tensorflow/core/formats:tensor_proto",
        "//tensorflow/core/kernels/cpu/movement",
        "//tensorflow/core/kernels/cpu/reduction:segment",
        "//tensorflow/core/kernels/cpu/sparse",
        "//tensorflow/core/ops/checks",
        "//tensorflow/core/platform:fingerprint",
        "//tensorflow/core/runtime",
    ],
)
