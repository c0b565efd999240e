load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:data_users"])

tf_cc_library(
    name = "data",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    implementation_deps = [
        "//tensorflow/core/formats:wire",
        "//tensorflow/core/platform/forks",
    ],
    deps = [
        "//tensorflow/core/formats:messages",
        "//tensorflow/core/formats:tensor_proto",
        "//tensorflow/core/formats/records",
        "//tensorflow/core/kernels/cpu/random:philox",
        "//tensorflow/core/platform:file_system",
        "//tensorflow/core/platform:fingerprint",
        "//tensorflow/core/runtime:executor",
    ],
)
