load("//tools/build:rules.bzl", "tf_py_library", "tf_py_tests")

tf_py_library(name = "saved_model_cli")

tf_py_tests(data = ["//tensorflow/python/older_models:models"])
