load("//tools/build:rules.bzl", "tf_py_library", "tf_py_tests")

tf_py_library(
    name = "older_models",
    exclude = ["testdata"],
)

tf_py_tests()

filegroup(
    name = "models",
    srcs = glob(["testdata/**"]),
    visibility = [
        "//tensorflow/c/tests:__pkg__",
        "//tensorflow/python/saved_model_cli:__pkg__",
    ],
)
