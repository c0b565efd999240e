load("//tools/build:rules.bzl", "tf_cc_library")

# All of libtensorflow.so. A folder of ops joins through the library that has the folder's name.
tf_cc_library(
    name = "core",
    visibility = ["//visibility:public"],
    deps = [
        "//tensorflow/core/batching:vectorize",
        "//tensorflow/core/compiler:with_passes",
        "//tensorflow/core/formats/dlpack",
        "//tensorflow/core/formats/graphs",
        "//tensorflow/core/kernels/cpu/simd:targets",
        "//tensorflow/core/runtime",
        "//tensorflow/core/runtime:forward_accumulator",
    ] + ["//tensorflow/core/" + family for family in subpackages(include = ["ops/*"])],
)

LAYERS = [
    "platform",
    "framework",
    "kernels",
    "graph",
    "runtime",
    "batching",
    "formats",
    "data",
    "ops",
    "compiler",
    "cuda",
]

# Who may depend on a layer: itself, the later ones, and the callers of the core.
[
    package_group(
        name = layer + "_users",
        packages = ["//tensorflow/core/%s/..." % user for user in LAYERS[index:]] + [
            "//tensorflow",
            "//tensorflow/benchmarks",
            "//tensorflow/c/...",
            "//tensorflow/core",
            "//tensorflow/fuzzing",
            "//tensorflow/python/bindings",
        ],
    )
    for index, layer in enumerate(LAYERS)
]
