load("@rules_cc//cc:defs.bzl", "cc_binary")

package(default_visibility = ["//tensorflow:__subpackages__"])

exports_files(["scale_op.c"])

# Plugins need not link to the library: they find the C API in the process that loads them.
[
    cc_binary(
        name = "lib%s.so" % name,
        srcs = [name + ".c"],
        copts = [
            "-std=c99",
            "-pedantic",
        ],
        linkshared = True,
        deps = ["//tensorflow/c:headers"],
    )
    for name in [
        "box_file_system",
        "scale_op",
    ]
]
