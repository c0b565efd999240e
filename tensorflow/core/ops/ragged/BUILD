load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:ops_users"])

tf_cc_library(
    name = "ragged",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    deps = [
        "//tensorflow/core/data",
        "//tensorflow/core/ops/checks",
        "//tensorflow/core/ops/list:summable",
        "//tensorflow/core/ops/nested",
        "//tensorflow/core/platform:fingerprint",
        "//tensorflow/core/runtime",
    ],
)
