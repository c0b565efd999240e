load("//tools/build:rules.bzl", "tf_cc_library", "tf_cc_test")

package(default_visibility = ["//tensorflow/core:kernels_users"])

# At -O2 the compiler vectorizes only loops whose length it knows.
VECTORIZE = ["-ftree-vectorize"]

tf_cc_library(
    name = "reduce",
    srcs = [
        "floating_loops.cc",
        "plain_loops.cc",
        "reduce.cc",
    ],
    hdrs = [
        "accumulator.h",
        "half_precision.h",
        "loops.h",
        "reduce.h",
        "reducer.h",
    ],
    copts = VECTORIZE,
    deps = [
        "//tensorflow/core/framework:tensor",
        "//tensorflow/core/kernels/cpu/elementwise:cast",
        "//third_party:highway",
    ],
)

[
    tf_cc_library(
        name = name,
        srcs = [name + ".cc"],
        hdrs = [name + ".h"],
        copts = VECTORIZE,
        deps = [":reduce"],
    )
    for name in [
        "order",
        "scan",
        "segment",
    ]
]

tf_cc_test(
    name = "reduce_test",
    srcs = ["reduce_test.cc"],
    deps = [
        ":reduce",
        "//tensorflow/core/kernels/cpu/simd:targets",
    ],
)
