load("//tools/build:rules.bzl", "tf_cc_library", "tf_cc_test")
load("//tools/build:schemas.bzl", "tf_schema_cc_library", "tf_schema_cc_reflection")

package(default_visibility = ["//tensorflow/core:formats_users"])

filegroup(
    name = "schemas",
    srcs = glob(["schemas/**/*.proto"]),
)

tf_schema_cc_library(
    name = "messages",
    srcs = [":schemas"],
)

tf_schema_cc_reflection(
    name = "descriptors",
    srcs = [":schemas"],
)

tf_cc_library(
    name = "wire",
    hdrs = ["wire.h"],
)

tf_cc_library(
    name = "tensor_proto",
    srcs = ["tensor_proto.cc"],
    hdrs = [
        "message_arena.h",
        "tensor_proto.h",
    ],
    implementation_deps = [":wire"],
    deps = [
        ":messages",
        "//tensorflow/core/framework:tensor",
    ],
)

tf_cc_test(
    name = "tensor_proto_test",
    srcs = ["tensor_proto_test.cc"],
    deps = [":tensor_proto"],
)
