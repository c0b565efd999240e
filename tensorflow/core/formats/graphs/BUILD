load("//tools/build:rules.bzl", "tf_cc_library")

package(default_visibility = ["//tensorflow/core:formats_users"])

PUBLIC = [
    "argument_writer.h",
    "freezing.h",
    "graph_reader.h",
    "graph_writer.h",
    "graph_upgrade.h",
    "messages.h",
    "node_order.h",
    "readable_ops.h",
]

tf_cc_library(
    name = "graphs",
    srcs = glob(
        [
            "**/*.cc",
            "**/*.h",
        ],
        exclude = PUBLIC,
    ),
    hdrs = PUBLIC,
    implementation_deps = [
        "//tensorflow/core/formats:messages",
        "//tensorflow/core/formats:tensor_proto",
        "//tensorflow/core/framework:io_permission",
        "//tensorflow/core/platform:file_system",
        "//tensorflow/core/runtime:turn_lock",
    ],
    deps = ["//tensorflow/core/runtime"],
)
