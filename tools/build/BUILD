load(":rules.bzl", "tf_cc_library")

package(default_visibility = ["//visibility:public"])

exports_files([
    "exports.lds",
    "pytest_main.py",
])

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
