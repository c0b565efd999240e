load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "dlpack",
    srcs = ["managed_tensors.cc"],
    hdrs = ["managed_tensors.h"],
    implementation_deps = ["//tensorflow/core/runtime:gpus"],
    visibility = ["//tensorflow/core:formats_users"],
    deps = [
        "//tensorflow/core/framework:tensor",
        "//tensorflow/core/kernels/cpu/movement",
        "//third_party:dlpack",
    ],
)
