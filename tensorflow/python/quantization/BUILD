load("//tools/build:rules.bzl", "tf_py_library", "tf_py_tests")

tf_py_library(name = "quantization")

tf_py_tests()
