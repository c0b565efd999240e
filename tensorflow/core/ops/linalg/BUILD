load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "equation",
    srcs = ["equation.cc"],
    hdrs = ["equation.h"],
    visibility = ["//tensorflow/core:ops_users"],
    deps = ["//tensorflow/core/framework:tensor"],
)

tf_cc_library(
    name = "batches",
    hdrs = ["batches.h"],
    visibility = ["//tensorflow/core:ops_users"],
    deps = ["//tensorflow/core/runtime"],
)

tf_cc_library(
    name = "linalg",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = [
            "batches.h",
            "equation.*",
        ],
    ),
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        ":batches",
        ":equation",
        "//tensorflow/core/batching:rules",
        "//tensorflow/core/kernels/cpu/gemm:matmul",
        "//tensorflow/core/kernels/cpu/linalg:contraction",
        "//tensorflow/core/kernels/cpu/linalg:solvers",
        "//tensorflow/core/kernels/cpu/movement",
        "//tensorflow/core/ops/nested",
        "//tensorflow/core/ops/window",
        "//tensorflow/core/runtime",
    ],
)
