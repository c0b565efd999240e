load("//tools/build:rules.bzl", "tf_cc_library", "tf_cc_test")

tf_cc_library(
    name = "machine_code",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    implementation_deps = ["//tensorflow/core/kernels/cpu/elementwise:formula_of_loop"],
    visibility = ["//tensorflow/core:compiler_users"],
    deps = [
        "//tensorflow/core/graph",
        "//tensorflow/core/kernels/cpu/elementwise:formula",
        "//tensorflow/core/kernels/cpu/simd",
        "//third_party:xbyak",
    ],
)

tf_cc_test(
    name = "kernel_test",
    srcs = ["kernel_test.cc"],
    deps = [":machine_code"],
)
