load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "products",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//tensorflow/core:compiler_users"],
    deps = [
        "//tensorflow/core/compiler",
        "//tensorflow/core/kernels/cpu/gemm:labeled_product",
        "//tensorflow/core/ops/linalg:equation",
        "//tensorflow/core/runtime",
    ],
)
