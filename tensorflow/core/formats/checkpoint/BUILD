load("//tools/build:rules.bzl", "tf_cc_library", "tf_cc_test")

package(default_visibility = ["//tensorflow/core:formats_users"])

tf_cc_library(
    name = "checkpoint",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    implementation_deps = ["//tensorflow/core/formats:wire"],
    deps = [
        "//tensorflow/core/formats:messages",
        "//tensorflow/core/formats:tensor_proto",
        "//tensorflow/core/formats/records",
    ],
)

tf_cc_test(
    name = "interruption_test",
    srcs = ["interruption_test.cc"],
    deps = [":checkpoint"],
)

tf_cc_test(
    name = "bundle_reader_test",
    srcs = ["bundle_reader_test.cc"],
    deps = [":checkpoint"],
)
