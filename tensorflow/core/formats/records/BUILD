load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:formats_users"])

tf_cc_library(
    name = "records",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//tensorflow/core/formats/limits",
        "//tensorflow/core/platform:file_system",
        "//third_party:crc32c",
    ],
)
