load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "loops",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//tensorflow/core:compiler_users"],
    deps = [
        "//tensorflow/core/compiler",
        "//tensorflow/core/compiler/machine_code",
        "//tensorflow/core/compiler/products",
        "//tensorflow/core/kernels/cpu/movement",
        "//tensorflow/core/kernels/cpu/reduction:reduce",
        "//tensorflow/core/ops/array",
        "//tensorflow/core/ops/functional",
        "//tensorflow/core/ops/list",
        "//tensorflow/core/ops/list:summable",
    ],
)
