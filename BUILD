exports_files(["pyproject.toml"])

# What the wheel's metadata is made from.
filegroup(
    name = "project_metadata",
    srcs = ["pyproject.toml"] + glob(["README*"]),
    visibility = ["//tensorflow/tools/pip_package:__pkg__"],
)
