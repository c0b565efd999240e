load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//tools/build:rules.bzl", "tf_cc_library", "tf_cc_test")

package(default_testonly = True)

tf_cc_library(
    name = "targets",
    srcs = ["target.cc"] + glob(["targets/*"]),
    hdrs = ["target.h"],
    deps = [
        "//tensorflow/core",
        "//tensorflow/core/data",
        "//tensorflow/core/formats:tensor_proto",
        "//tensorflow/core/formats:wire",
        "//tensorflow/core/formats/checkpoint",
        "//tensorflow/core/formats/graphs",
        "//tensorflow/core/formats/records",
        "//tensorflow/core/ops/strings:text",
    ],
)

tf_cc_test(
    name = "targets_test",
    srcs = ["targets_test.cc"],
    deps = [":targets"],
)

# ./tools/fuzz builds this with --config=fuzz. No other config fetches libFuzzer.
cc_binary(
    name = "engine",
    srcs = ["engine.cc"],
    linkopts = [
        "-Wl,--wrap=__sanitizer_cov_trace_pc",
        "-lrt",
    ],
    tags = ["manual"],
    deps = [
        ":targets",
        "@fuzzer",
    ],
)
