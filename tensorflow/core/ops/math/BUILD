load("//tools/build:rules.bzl", "tf_cc_library", "tf_cc_test")

tf_cc_library(
    name = "math",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ) + ["batching.h"],
    hdrs = ["formula_op.h"],
    visibility = ["//tensorflow/core:ops_users"],
    deps = [
        "//tensorflow/core/batching:rules",
        "//tensorflow/core/kernels/cpu/elementwise:broadcast",
        "//tensorflow/core/kernels/cpu/elementwise:cast",
        "//tensorflow/core/kernels/cpu/elementwise:formula",
        "//tensorflow/core/ops/list:summable",
        "//tensorflow/core/runtime",
    ],
)

tf_cc_test(
    name = "records_test",
    srcs = ["records_test.cc"],
    deps = [
        ":math",
        "//tensorflow/core/runtime",
    ],
)
