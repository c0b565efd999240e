load("//tools/build:rules.bzl", "tf_py_extension", "tf_py_library")

tf_py_extension(
    name = "_core",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    copts = [
        "-Wno-invalid-offsetof",
        "-Wno-subobject-linkage",  # It takes an included source for a header.
    ],
    linkopts = ["-Wl,--wrap=__gxx_personality_v0"],  # See interpreter_lock.cc.
    deps = [
        "//tensorflow/core/batching:vectorize",
        "//tensorflow/core/compiler",
        "//tensorflow/core/formats/dlpack",
        "//tensorflow/core/formats/graphs",
        "//tensorflow/core/formats/records",
        "//tensorflow/core/kernels/cpu/elementwise:cast",
        "//tensorflow/core/kernels/cpu/movement",
        "//tensorflow/core/kernels/cpu/simd:targets",
        "//tensorflow/core/ops/callbacks:callback",
        "//tensorflow/core/ops/parallel",
        "//tensorflow/core/platform:file_signals",
        "//tensorflow/core/platform/forks",
        "//tensorflow/core/runtime",
        "//tensorflow/core/runtime:forward_accumulator",
        "//tensorflow/core/runtime:gpus",
        "//tensorflow/core/runtime:turn_lock",
        "//third_party:numpy_headers",
        "//third_party:pybind11",
    ],
)

tf_py_library(
    name = "bindings",
    data = [":_core"],
)
