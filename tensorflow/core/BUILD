load("//tools/build:rules.bzl", "tf_cc_library")

# All of libtensorflow.so. A folder of ops joins through the library that has the folder's name.
tf_cc_library(
    name = "core",
    visibility = ["//visibility:public"],
    deps = [
        "//tensorflow/core/batching:vectorize",
        "//tensorflow/core/compiler",
        "//tensorflow/core/kernels/cpu/simd:targets",
        "//tensorflow/core/runtime",
        "//tensorflow/core/runtime:forward_accumulator",
    ] + ["//tensorflow/core/" + family for family in subpackages(include = ["ops/*"])],
)
