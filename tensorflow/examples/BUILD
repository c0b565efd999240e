load("//tools/build:rules.bzl", "tf_py_binary", "tf_py_tests")

tf_py_binary(name = "train_digits")

tf_py_tests(deps = [":train_digits"])
