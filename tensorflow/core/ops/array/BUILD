load("//tools/build:rules.bzl", "tf_cc_library", "tf_cc_test")

package(default_visibility = ["//tensorflow/core:ops_users"])

tf_cc_library(
    name = "family",
    srcs = ["family.cc"],
    hdrs = ["family.h"],
    deps = [
        "//tensorflow/core/kernels/cpu/movement",
        "//tensorflow/core/runtime",
    ],
)

tf_cc_library(
    name = "array",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = [
            "*_test.cc",
            "family.*",
            "strided_selection.h",
        ],
    ),
    hdrs = ["strided_selection.h"],
    deps = [
        ":family",
        "//tensorflow/core/batching:rules",
        "//tensorflow/core/framework:op",
        "//tensorflow/core/kernels/cpu/elementwise:formula",
        "//tensorflow/core/kernels/cpu/movement",
        "//tensorflow/core/ops/checks",
        "//tensorflow/core/ops/list:summable",
        "//tensorflow/core/ops/nested",
        "//tensorflow/core/runtime",
    ],
)

tf_cc_test(
    name = "partial_shapes_test",
    srcs = ["partial_shapes_test.cc"],
    deps = [
        ":array",
        "//tensorflow/core/ops/basic",
        "//tensorflow/core/runtime",
    ],
)
