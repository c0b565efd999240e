load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//tensorflow:__subpackages__"])

# A test that depends on this calls libtensorflow.so as any C program does.
cc_library(
    name = "testing",
    testonly = True,
    hdrs = ["support.h"],
    deps = [
        "//tensorflow/c:libtensorflow",
        "//third_party:gtest_main",
    ],
)
