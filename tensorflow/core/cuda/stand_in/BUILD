load("@rules_cc//cc:defs.bzl", "cc_binary")

package(default_visibility = ["//tensorflow/core:cuda_users"])

exports_files(["host_prelude.h"])

# One library stands in for the driver, NVRTC, cuBLASLt, cuDNN and NCCL.
cc_binary(
    name = "libstand_in.so",
    testonly = True,
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["host_prelude.h"],
    ) + ["//tensorflow/core/cuda:device/nccl.h"],
    copts = ["-Wno-deprecated-declarations"],
    linkopts = [
        "-l:libstdc++.a",
        "-l:libgcc.a",
        "-Wl,--exclude-libs,ALL",
    ],
    linkshared = True,
    tags = ["cuda"],
    deps = ["@cuda//:headers"],
)
