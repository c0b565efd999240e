load("//tools/build:rules.bzl", "tf_cc_library", "tf_cc_test")

package(default_visibility = ["//tensorflow/core:kernels_users"])

tf_cc_library(
    name = "movement",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    # Highway includes this file again for each target.
    textual_hdrs = ["transposed_plane.cc"],
    deps = [
        "//tensorflow/core/framework:tensor",
        "//tensorflow/core/platform",
        "//third_party:highway",
    ],
)

tf_cc_test(
    name = "strided_copy_test",
    srcs = ["strided_copy_test.cc"],
    deps = [
        ":movement",
        "//tensorflow/core/kernels/cpu/simd:targets",
    ],
)
