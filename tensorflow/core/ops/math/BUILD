load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "math",
    srcs = glob(["*.cc"]),
    hdrs = ["formula_op.h"],
    visibility = ["//tensorflow/core:__subpackages__"],
    deps = [
        "//tensorflow/core/kernels/cpu/elementwise:broadcast",
        "//tensorflow/core/kernels/cpu/elementwise:cast",
        "//tensorflow/core/kernels/cpu/elementwise:formula",
        "//tensorflow/core/runtime",
    ],
)
