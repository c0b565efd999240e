load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:cuda_users"])

# The text of the kernels' headers, less their includes of anything that NVRTC is not given.
genrule(
    name = "headers",
    srcs = ["//tensorflow/core/kernels/cuda:sources"],
    outs = ["programs/headers.inc"],
    cmd = """
      for file in $(SRCS); do
        printf '{"%s", R"header(' $$file
        sed -E '/^#include/{/kernels\\/cuda|formula/!d}' $$file
        echo ')header"},'
      done > $@
    """,
    tags = ["cuda"],
)

tf_cc_library(
    name = "device",
    srcs = glob(["device/*.cc"]),
    hdrs = glob(["device/*.h"]),
    tags = ["cuda"],
    deps = [
        "//tensorflow/core/runtime:gpus",
        "@cuda//:headers",
    ],
)

exports_files(["device/nccl.h"])

tf_cc_library(
    name = "programs",
    srcs = glob(["programs/*.cc"]),
    hdrs = glob(["programs/*.h"]),
    implementation_deps = ["//tensorflow/core/kernels/cpu/elementwise:formula_of_loop"],
    tags = ["cuda"],
    textual_hdrs = [":headers"],
    deps = [
        ":device",
        "//tensorflow/core/kernels/cpu/elementwise:formula",
        "//tensorflow/core/kernels/cpu/movement",
        "//tensorflow/core/kernels/cuda:arguments",
        "//tensorflow/core/platform:fingerprint",
    ],
)

tf_cc_library(
    name = "ops",
    srcs = glob(["ops/*.cc"]),
    hdrs = glob(["ops/*.h"]),
    # cuDNN 9 calls its functions for one convolution deprecated, in favour of its graphs.
    copts = ["-Wno-deprecated-declarations"],
    tags = ["cuda"],
    deps = [
        ":programs",
        "//tensorflow/core/ops/array",
        "//tensorflow/core/ops/convolution:family",
        "//tensorflow/core/ops/linalg:equation",
        "//tensorflow/core/ops/list",
        "//tensorflow/core/ops/random:stream",
        "//tensorflow/core/runtime:executor",
    ],
)

tf_cc_library(
    name = "plans",
    srcs = glob(["plans/*.cc"]),
    hdrs = glob(["plans/*.h"]),
    tags = ["cuda"],
    deps = [
        ":ops",
        "//tensorflow/core/compiler",
        "//tensorflow/core/ops/functional",
    ],
)

tf_cc_library(
    name = "cuda",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    tags = ["cuda"],
    deps = [":plans"],
)
