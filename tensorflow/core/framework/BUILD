load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:framework_users"])

# All that kernels need. It is apart from the op records so that they rebuild independently.
tf_cc_library(
    name = "tensor",
    srcs = [
        "dtype.cc",
        "shape.cc",
        "tensor.cc",
    ],
    hdrs = [
        "dtype.h",
        "element_types.h",
        "loop.h",
        "shape.h",
        "tensor.h",
    ],
    deps = ["//tensorflow/core/platform"],
)

tf_cc_library(
    name = "op",
    srcs = [
        "accelerator.cc",
        "accelerator.h",
        "attributes.cc",
        "device.cc",
        "kernel_context.cc",
        "op.cc",
        "shape_context.cc",
        "signature.cc",
        "type_inference.cc",
        "value_info.cc",
        "variable.cc",
    ],
    hdrs = [
        "attributes.h",
        "device.h",
        "op.h",
        "op_context.h",
        "signature.h",
        "value_info.h",
        "variable.h",
    ],
    implementation_deps = [
        ":io_permission",
        ":replica",
    ],
    deps = [":tensor"],
)

tf_cc_library(
    name = "accelerator",
    hdrs = ["accelerator.h"],
    deps = [":op"],
)

tf_cc_library(
    name = "io_permission",
    hdrs = ["io_permission.h"],
    deps = [":tensor"],
)

tf_cc_library(
    name = "replica",
    hdrs = ["replica.h"],
)
