load("//tools/build:rules.bzl", "tf_py_library", "tf_py_tests")

tf_py_library(name = "linear_operators")

tf_py_tests(size = "medium")
