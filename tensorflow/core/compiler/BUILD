load("//tools/build:rules.bzl", "tf_cc_library")

tf_cc_library(
    name = "compiler",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//tensorflow/core:compiler_users"],
    deps = [
        "//tensorflow/core/compiler/machine_code",
        "//tensorflow/core/kernels/cpu/elementwise:cast",
        "//tensorflow/core/kernels/cpu/elementwise:formula",
        "//tensorflow/core/kernels/cpu/nn:softmax",
        "//tensorflow/core/kernels/cpu/reduction:reduce",
        "//tensorflow/core/runtime:executor",
    ],
)

# A folder of passes joins through the library that has the folder's name.
tf_cc_library(
    name = "with_passes",
    visibility = ["//tensorflow/core:compiler_users"],
    deps = [":compiler"] + ["//tensorflow/core/compiler/" + folder for folder in subpackages(
        include = ["*"],
        allow_empty = True,
    )],
)
