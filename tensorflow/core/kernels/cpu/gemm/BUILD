load("//tools/build:rules.bzl", "tf_cc_library", "tf_cc_test")

package(default_visibility = ["//tensorflow/core:kernels_users"])

tf_cc_library(
    name = "engine",
    srcs = [
        "by_tiles.cc",
        "by_tiles.h",
        "by_vectors.cc",
        "engine.cc",
        "nest.cc",
        "region.cc",
        "region.h",
        "shares.h",
        "simd_kernels.cc",
    ],
    hdrs = [
        "engine.h",
        "epilogue.h",
        "lookahead.h",
        "nest.h",
        "simd_kernels.h",
    ],
    # Highway includes these again for each target.
    textual_hdrs = glob(["*-inl.h"]) + ["simd_kernels.cc"],
    deps = [
        "//tensorflow/core/framework:tensor",
        "//tensorflow/core/platform",
        "//third_party:highway",
    ],
)

tf_cc_library(
    name = "matmul",
    srcs = [
        "integer_product.cc",
        "integer_product.h",
        "matmul.cc",
        "tiny_products.cc",
        "tiny_products.h",
    ],
    hdrs = ["matmul.h"],
    deps = [
        ":engine",
        "//third_party:highway",
    ],
)

tf_cc_library(
    name = "labeled_product",
    srcs = ["labeled_product.cc"],
    hdrs = ["labeled_product.h"],
    deps = [":engine"],
)

tf_cc_test(
    name = "engine_test",
    srcs = ["engine_test.cc"],
    deps = [
        ":engine",
        "//tensorflow/core/kernels/cpu/simd:test_support",
    ],
)

tf_cc_test(
    name = "matmul_test",
    srcs = ["matmul_test.cc"],
    deps = [
        ":matmul",
        "//tensorflow/core/kernels/cpu/simd:test_support",
    ],
)
