load("//tools/build:rules.bzl", "tf_cc_test", "tf_py_tests")

PLUGINS = {
    "BOX": "//tensorflow/examples/plugins:libbox_file_system.so",
    "SCALE_OP": "//tensorflow/examples/plugins:libscale_op.so",
}

tf_cc_test(
    name = "c_api_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    # They only call the library, and compile in a third of the time.
    copts = ["-O0"],
    data = PLUGINS.values() + ["//tensorflow/python/older_models:models"],
    env = {name: "$(rootpath %s)" % label for name, label in PLUGINS.items()},
    deps = ["//tensorflow/c/testing"],
)

# These need Python to write models, and call the C API through ctypes.
tf_py_tests(
    size = "medium",
    data = [
        "c_session.py",
        "//tensorflow:test_files",
    ],
)
