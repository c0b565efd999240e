load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:kernels_users"])

tf_cc_library(
    name = "contraction",
    srcs = ["contraction.cc"],
    hdrs = ["contraction.h"],
    deps = [
        "//tensorflow/core/kernels/cpu/gemm:labeled_product",
        "//tensorflow/core/kernels/cpu/gemm:matmul",
        "//tensorflow/core/kernels/cpu/movement",
        "//tensorflow/core/kernels/cpu/reduction:reduce",
    ],
)

# At -O2, GCC vectorizes only the loops whose length it knows, and checks each complex product for NaN.
DENSE = [
    "-fvect-cost-model=dynamic",
    "-fcx-fortran-rules",
]

tf_cc_library(
    name = "dense",
    srcs = [
        "elimination.cc",
        "matrix.cc",
        "reflections.cc",
    ],
    hdrs = [
        "elimination.h",
        "matrix.h",
        "reflections.h",
    ],
    copts = DENSE,
    deps = [
        "//tensorflow/core/framework:tensor",
        "//tensorflow/core/kernels/cpu/elementwise:cast",
        "//tensorflow/core/kernels/cpu/gemm:engine",
    ],
)

tf_cc_library(
    name = "eigen_solvers",
    srcs = [
        "eigen_blocks.h",
        "eigen_schur.cc",
        "eigen_singular.cc",
        "eigen_tridiagonal.cc",
    ],
    hdrs = ["eigen_solvers.h"],
    copts = ["-fcx-fortran-rules"],
    deps = [
        ":dense",
        "//third_party:eigen",
    ],
)

tf_cc_library(
    name = "solvers",
    srcs = [
        "banded.cc",
        "factorizations.cc",
        "hermitian.cc",
        "schur.cc",
        "singular.cc",
        "solve.cc",
    ],
    hdrs = [
        "factorizations.h",
        "solve.h",
        "spectra.h",
    ],
    copts = DENSE,
    deps = [
        ":dense",
        ":eigen_solvers",
    ],
)
