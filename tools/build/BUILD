load("@rules_python//python:defs.bzl", "py_library")
load(":rules.bzl", "tf_cc_library")

package(default_visibility = ["//visibility:public"])

exports_files([
    "exports.lds",
    "pytest_main.py",
])

config_setting(
    name = "wheel",
    define_values = {"wheel": "true"},
)

# What tests and programs import as `tensorflow`.
alias(
    name = "package",
    actual = select({
        ":wheel": ":installed_wheel",
        "//conditions:default": "//tensorflow:tensorflow_py",
    }),
)

py_library(
    name = "installed_wheel",
    srcs = ["installed_wheel/sitecustomize.py"],
    imports = ["installed_wheel"],
)

tf_cc_library(
    name = "exception_state_owner",
    srcs = ["exception_state_owner.cc"],
)

tf_cc_library(
    name = "exception_state_borrower",
    srcs = ["exception_state_borrower.cc"],
)

[
    config_setting(
        name = name,
        define_values = {"sanitizer": name},
    )
    for name in [
        "asan",
        "tsan",
    ]
]

config_setting(
    name = "cuda",
    define_values = {"cuda": "true"},
)

platform(
    name = "linux_arm64",
    constraint_values = [
        "@platforms//cpu:aarch64",
        "@platforms//os:linux",
    ],
)
