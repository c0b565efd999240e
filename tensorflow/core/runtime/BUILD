load("//tools/build:rules.bzl", "tf_cc_library", "tf_cc_test")

package(default_visibility = ["//tensorflow/core:runtime_users"])

tf_cc_library(
    name = "runtime",
    srcs = [
        "apply.cc",
        "async_executor.cc",
        "context.cc",
        "custom_devices.cc",
        "expressions.cc",
        "gpus.cc",
        "gpus.h",
        "gradients.cc",
        "promise.cc",
        "small_elementwise.cc",
        "tape.cc",
        "thread_options.cc",
        "tracer.cc",
        "value.cc",
    ],
    hdrs = [
        "apply.h",
        "async_executor.h",
        "context.h",
        "custom_devices.h",
        "expressions.h",
        "gradients.h",
        "host_language.h",
        "promise.h",
        "small_elementwise.h",
        "tape.h",
        "thread_options.h",
        "tracer.h",
        "value.h",
    ],
    implementation_deps = [
        "//tensorflow/core/framework:accelerator",
        "//tensorflow/core/platform/forks",
    ],
    deps = [
        ":op_log",
        "//tensorflow/core/framework:op",
        "//tensorflow/core/graph",
    ],
)

tf_cc_library(
    name = "gpus",
    hdrs = ["gpus.h"],
    deps = [
        ":runtime",
        "//tensorflow/core/framework:accelerator",
    ],
)

tf_cc_library(
    name = "op_log",
    srcs = ["op_log.cc"],
    hdrs = ["op_log.h"],
)

tf_cc_library(
    name = "forward_accumulator",
    srcs = ["forward_accumulator.cc"],
    hdrs = ["forward_accumulator.h"],
    deps = [":runtime"],
)

tf_cc_library(
    name = "executor",
    srcs = ["executor.cc"],
    hdrs = ["executor.h"],
    deps = [":runtime"],
)

tf_cc_library(
    name = "turn_lock",
    srcs = ["turn_lock.cc"],
    hdrs = ["turn_lock.h"],
    implementation_deps = [
        ":runtime",
        "//tensorflow/core/platform/forks",
    ],
)

tf_cc_test(
    name = "runtime_test",
    srcs = ["runtime_test.cc"],
    deps = [":runtime"],
)
