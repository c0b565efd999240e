load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:ops_users"])

tf_cc_library(
    name = "nn",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    # At -O2, GCC vectorizes only the loops whose length it knows.
    copts = ["-fvect-cost-model=dynamic"],
    deps = [
        "//tensorflow/core/batching:rules",
        "//tensorflow/core/kernels/cpu/elementwise:broadcast",
        "//tensorflow/core/kernels/cpu/elementwise:formula",
        "//tensorflow/core/kernels/cpu/movement",
        "//tensorflow/core/kernels/cpu/nn",
        "//tensorflow/core/kernels/cpu/nn:softmax",
        "//tensorflow/core/kernels/cpu/random:distributions",
        "//tensorflow/core/kernels/cpu/reduction:reduce",
        "//tensorflow/core/ops/array:family",
        "//tensorflow/core/ops/convolution:family",
        "//tensorflow/core/ops/linalg:batches",
        "//tensorflow/core/ops/nested",
        "//tensorflow/core/ops/random:stream",
        "//tensorflow/core/ops/window",
        "//tensorflow/core/runtime",
    ],
)
