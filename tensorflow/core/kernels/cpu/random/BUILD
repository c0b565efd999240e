load("//tools/build:rules.bzl", "tf_cc_library", "tf_cc_test")

package(default_visibility = ["//tensorflow/core:kernels_users"])

tf_cc_library(
    name = "philox",
    srcs = ["philox.cc"],
    hdrs = ["philox.h"],
    deps = ["//third_party:highway"],
)

tf_cc_library(
    name = "distributions",
    srcs = ["distributions.cc"],
    hdrs = ["distributions.h"],
    # Without errno, a sine and a cosine of one angle become a single call.
    copts = [
        "-fno-math-errno",
        "-ftree-vectorize",
    ],
    deps = [
        ":philox",
        "//tensorflow/core/framework:tensor",
        "//tensorflow/core/kernels/cpu/elementwise:cast",
        "//tensorflow/core/kernels/cpu/elementwise:formula",
    ],
)

tf_cc_library(
    name = "variates",
    srcs = ["variates.cc"],
    hdrs = ["variates.h"],
    deps = [
        ":distributions",
        "//tensorflow/core/kernels/cpu/special:functions",
    ],
)

tf_cc_test(
    name = "philox_test",
    srcs = ["philox_test.cc"],
    deps = [
        ":distributions",
        "//tensorflow/core/kernels/cpu/simd:targets",
    ],
)
