load("//tools/build:rules.bzl", "tf_cc_test")

LOGGING_DEVICE = "//tensorflow/examples/logging_device:liblogging_device.so"

tf_cc_test(
    name = "eager_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    # They only call the library, and compile in a third of the time.
    copts = ["-O0"],
    data = [LOGGING_DEVICE],
    env = {"LOGGING_DEVICE": "$(rootpath %s)" % LOGGING_DEVICE},
    linkopts = ["-ldl"],
    deps = [
        "//tensorflow/c/testing",
        "//tensorflow/examples/logging_device:header",
        "//third_party:dlpack",
    ],
)
