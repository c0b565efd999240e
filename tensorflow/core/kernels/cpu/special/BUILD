load("//tools/build:rules.bzl", "tf_cc_library", "tf_cc_test")

package(default_visibility = ["//tensorflow/core:kernels_users"])

tf_cc_library(
    name = "functions",
    srcs = [
        "bessel.cc",
        "gamma.cc",
        "integrals.cc",
        "probabilities.cc",
    ],
    hdrs = ["functions.h"],
    # Errors give NaN or infinity, and nothing is computed in long double.
    local_defines = ["BOOST_MATH_%s_ERROR_POLICY=ignore_error" % kind for kind in [
        "DOMAIN",
        "EVALUATION",
        "OVERFLOW",
        "POLE",
        "ROUNDING",
    ]] + ["BOOST_MATH_PROMOTE_DOUBLE_POLICY=false"],
    deps = ["//third_party:boost_math"],
)

tf_cc_library(
    name = "loops",
    srcs = ["vector_loops.cc"],
    hdrs = ["loops.h"],
    deps = [
        ":functions",
        "//tensorflow/core/framework:tensor",
        "//tensorflow/core/kernels/cpu/elementwise:widened_loop",
        "//tensorflow/core/kernels/cpu/simd",
    ],
)

tf_cc_library(
    name = "sobol",
    srcs = ["sobol.cc"],
    hdrs = ["sobol.h"],
    deps = [
        "//tensorflow/core/framework:tensor",
        "//third_party:boost_math",
    ],
)

tf_cc_test(
    name = "loops_test",
    srcs = ["loops_test.cc"],
    deps = [
        ":functions",
        ":loops",
        "//tensorflow/core/kernels/cpu/simd:targets",
    ],
)
