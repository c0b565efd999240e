load("//tools/build:rules.bzl", "tf_py_binary", "tf_py_tests")

tf_py_binary(
    name = "update",
    srcs = ["listing.py"],
    main = "listing.py",
)

tf_py_tests(
    data = ["public_api.txt"],
    deps = [":update"],
)
