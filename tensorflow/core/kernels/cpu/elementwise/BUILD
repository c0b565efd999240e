load("//tools/build:rules.bzl", "tf_cc_library", "tf_cc_test")

package(default_visibility = ["//tensorflow/core:kernels_users"])

# At -O2, GCC vectorizes only the loops whose length it knows.
VECTORIZE = [
    "-fvect-cost-model=dynamic",
    "--param=vect-epilogues-nomask=0",
]

tf_cc_library(
    name = "broadcast",
    srcs = ["broadcast.cc"],
    hdrs = ["broadcast.h"],
    deps = [
        "//tensorflow/core/framework:tensor",
        "//tensorflow/core/platform",
    ],
)

tf_cc_library(
    name = "cast",
    srcs = [
        "cast.cc",
        "vector_cast.cc",
        "vector_cast.h",
    ],
    hdrs = [
        "cast.h",
        "repeat.h",
    ],
    copts = VECTORIZE,
    deps = [
        "//tensorflow/core/framework:tensor",
        "//tensorflow/core/kernels/cpu/simd",
    ],
)

tf_cc_library(
    name = "widened_loop",
    srcs = ["widened_loop.cc"],
    hdrs = ["widened_loop.h"],
    deps = [":cast"],
)

tf_cc_library(
    name = "formula",
    srcs = [
        "activation_loops.cc",
        "arithmetic_loops.cc",
        "complex_loops.cc",
        "formula.cc",
        "half_loops.cc",
        "integer_formulas-inl.h",
        "integer_loops.cc",
        "plain_loop.cc",
        "plain_loop.h",
        "select_loops.cc",
        "string_loops.cc",
        "transcendental_formulas-inl.h",
        "transcendental_loops.cc",
    ],
    hdrs = [
        "formula.h",
        "loop_tables.h",
    ],
    # Scheduling interleaves the long dependency chains of unrolled vectors.
    copts = VECTORIZE + [
        "-fschedule-insns",
        "-fsched-pressure",
    ],
    implementation_deps = [":widened_loop"],
    textual_hdrs = [
        "activation_formulas-inl.h",
        "arithmetic_formulas-inl.h",
        "power-inl.h",
        "vector_loop-inl.h",
    ],
    deps = [
        ":cast",
        "//tensorflow/core/framework:tensor",
        "//tensorflow/core/kernels/cpu/simd",
    ],
)

tf_cc_library(
    name = "formula_of_loop",
    srcs = ["formula_of_loop.cc"],
    hdrs = ["formula_of_loop.h"],
    deps = [":formula"],
)

tf_cc_test(
    name = "elementwise_test",
    srcs = [
        "accuracy_test.cc",
        "arithmetic_test.cc",
        "broadcast_test.cc",
        "cast_test.cc",
    ],
    deps = [
        ":broadcast",
        ":cast",
        ":formula",
        "//tensorflow/core/framework:tensor",
        "//tensorflow/core/kernels/cpu/simd:targets",
    ],
)

# What GPU kernels compile too.
filegroup(
    name = "shared_formulas",
    srcs = glob(["*_formulas-inl.h"]) + ["formula.h"],
)
