load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//visibility:public"])

# The public headers, which are C99.
filegroup(
    name = "header_files",
    srcs = glob(
        [
            "*.h",
            "experimental/**/*.h",
        ],
        allow_empty = True,
    ) + [
        "//tensorflow/c/eager:header_files",
        "//tensorflow/core/platform:ctstring.h",
    ],
)

cc_library(
    name = "headers",
    hdrs = [":header_files"],
)

# The whole C API, as part of libtensorflow.so.
tf_cc_library(
    name = "c",
    deps = [
        "//tensorflow/c/basics",
        "//tensorflow/c/eager",
        "//tensorflow/c/plugins",
        "//tensorflow/c/session",
    ],
)

# For programs and plugins that call the C API.
cc_library(
    name = "libtensorflow",
    srcs = ["//tensorflow:libtensorflow.so"],
    # The loader finds the library's own dependencies, which lie outside the linker's sysroot.
    linkopts = ["-Wl,--allow-shlib-undefined"],
    deps = [":headers"],
)
