exports_files([
    "LICENSE",
    "pyproject.toml",
])

# What the wheel's metadata is made from.
filegroup(
    name = "project_metadata",
    srcs = [
        "LICENSE",
        "README.md",
        "pyproject.toml",
    ],
    visibility = ["//tensorflow/tools/pip_package:__pkg__"],
)

filegroup(
    name = "pages",
    srcs = glob(["*.md"]),
    visibility = ["//docs:__pkg__"],
)
