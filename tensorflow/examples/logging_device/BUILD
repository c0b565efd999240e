load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")

package(default_visibility = ["//tensorflow/c:__subpackages__"])

cc_library(
    name = "header",
    hdrs = ["logging_device.h"],
    deps = ["//tensorflow/c:headers"],
)

# A plugin: it finds the C API in the program that loads it.
cc_binary(
    name = "liblogging_device.so",
    srcs = ["logging_device.c"],
    copts = [
        "-std=c99",
        "-pedantic",
    ],
    linkshared = True,
    deps = [":header"],
)
