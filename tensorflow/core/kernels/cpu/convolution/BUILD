load("//tools/build:rules.bzl", "tf_cc_library", "tf_cc_test")

package(default_visibility = ["//tensorflow/core:kernels_users"])

tf_cc_library(
    name = "convolution",
    srcs = [
        "convolution.cc",
        "window_matrix.cc",
        "window_matrix.h",
    ],
    hdrs = ["convolution.h"],
    deps = [
        "//tensorflow/core/kernels/cpu/gemm:engine",
        "//tensorflow/core/kernels/cpu/nn:windows",
    ],
)

tf_cc_library(
    name = "winograd",
    srcs = [
        "winograd.cc",
        "winograd_tiles.cc",
        "winograd_tiles.h",
        "winograd_transforms.cc",
        "winograd_transforms.h",
    ],
    hdrs = ["winograd.h"],
    deps = [
        ":convolution",
        "//tensorflow/core/kernels/cpu/nn:loops",
        "//third_party:highway",
    ],
)

[
    tf_cc_test(
        name = name + "_test",
        srcs = [name + "_test.cc"],
        deps = [
            ":" + name,
            "//tensorflow/core/kernels/cpu/simd:test_support",
        ],
    )
    for name in [
        "convolution",
        "winograd",
    ]
]
