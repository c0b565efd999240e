load("//tools/build:rules.bzl", "tf_py_library", "tf_py_tests")

tf_py_library(name = "plugins")

tf_py_tests(
    data = [
        "//tensorflow/examples/plugins:libbox_file_system.so",
        "//tensorflow/examples/plugins:libscale_op.so",
    ],
)
