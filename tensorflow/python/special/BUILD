load("//tools/build:rules.bzl", "tf_py_library", "tf_py_tests")

tf_py_library(name = "special")

tf_py_tests()
