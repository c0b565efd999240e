load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:kernels_users"])

tf_cc_library(
    name = "sparse",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    # At -O2, GCC vectorizes only the loops whose length it knows.
    copts = [
        "-fcx-fortran-rules",
        "-fvect-cost-model=dynamic",
    ],
    deps = [
        "//tensorflow/core/framework:tensor",
        "//tensorflow/core/kernels/cpu/movement",
        "//tensorflow/core/platform",
    ],
)
