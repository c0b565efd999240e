load("//tools/build:rules.bzl", "pytest_test", "tf_py_binary")

tf_py_binary(name = "first_use")

pytest_test(
    name = "scripts_test",
    src = "scripts_test.py",
    data = glob([
        "*.sh",
        "*.txt",
        "envs/*",
    ]),
)
