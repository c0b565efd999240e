"""The macros that the BUILD files of this repository use."""

load("@compiler//:paths.bzl", "LIB")
load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
load("@rules_python//python:defs.bzl", "py_binary", "py_library", "py_test")
load(":shared_libraries.bzl", "tf_core_client")

# For tests that compile as a user would.
GCC = LIB + "/../bin/x86_64-conda-linux-gnu-gcc"

_PACKAGE = "//tools/build:package"
_TEST_SUPPORT = "//tensorflow:testing_py"

# The interpreter is not instrumented, so pytest_main.py restarts it with these libraries loaded.
_SANITIZER_ENVIRONMENT = select({
    "//tools/build:asan": {"RILLFLOW_PRELOAD": "{0}/libasan.so:{0}/libstdc++.so.6".format(LIB)},
    "//tools/build:tsan": {"RILLFLOW_PRELOAD": "{0}/libtsan.so:{0}/libstdc++.so.6".format(LIB)},
    "//conditions:default": {},
})

def tf_cc_library(name, alwayslink = True, **kwargs):
    """A cc_library that is linked whole, since ops register themselves in static initializers."""
    cc_library(name = name, alwayslink = alwayslink, linkstatic = True, **kwargs)

def tf_cc_test(name, deps = [], size = "small", **kwargs):
    """A cc_test with GoogleTest, GoogleMock and their `main`."""
    cc_test(name = name, size = size, deps = deps + ["//third_party:gtest_main"], **kwargs)

def tf_py_extension(name, srcs, deps = [], **kwargs):
    """The Python extension `<name>.so`. List it in the `data` of the folder's tf_py_library."""
    tf_core_client(name = name + ".so", srcs = srcs, deps = deps, **kwargs)
    native.alias(name = name, actual = name + ".so")

def tf_py_library(name, exclude = [], data = [], deps = [], **kwargs):
    """The Python files of this folder and of those below it, without tests.

    Args:
      name: The folder's name, by which the library of the folder above finds this one.
      exclude: Files and folders to leave out.
      data: Files needed at run time, such as an extension.
      deps: Python libraries outside this folder. The modules of the package need none.
      **kwargs: Other attributes of py_library.
    """
    left_out = exclude + [path + "/**" for path in exclude]
    below = [
        "//%s/%s" % (native.package_name(), path)
        for path in native.subpackages(include = ["**"], exclude = left_out, allow_empty = True)
    ]
    kwargs.setdefault("visibility", ["//tensorflow:__subpackages__"])
    py_library(
        name = name,
        srcs = native.glob(["**/*.py"], exclude = ["**/*_test.py"] + left_out, allow_empty = True),
        data = data + native.glob(["**/*.pyi", "py.typed"], exclude = left_out, allow_empty = True),
        deps = deps + below,
        **kwargs
    )

    # For the test that looks for what the other tests leave out.
    native.filegroup(
        name = "test_files",
        srcs = native.glob(["**/*_test.py", "testdata/**"], allow_empty = True) +
               [package + ":test_files" for package in below],
        visibility = ["//tensorflow:__subpackages__"],
    )

def tf_py_binary(name, srcs = None, deps = [], **kwargs):
    """A Python program, `<name>.py` by default, that can import the whole package."""
    py_binary(name = name, srcs = srcs or [name + ".py"], deps = deps + [_PACKAGE], **kwargs)

def pytest_test(name, src, data = [], env = {}, size = "small", **kwargs):
    """Runs pytest on the file `src`."""
    runner = "//tools/build:pytest_main.py"
    py_test(
        name = name,
        size = size,
        srcs = [src, runner],
        args = ["$(rootpath %s)" % src],
        data = data + ["//:pyproject.toml"],
        env = env | _SANITIZER_ENVIRONMENT,
        main = runner,
        **kwargs
    )

def tf_py_tests(name = None, exclude = [], data = [], deps = [], **kwargs):
    """A test for each `*_test.py` here, with the whole package and the folder's `testdata`.

    Args:
      name: If given, the name of a suite of these tests.
      exclude: Test files to leave out.
      data: Other files that the tests read.
      deps: Other Python libraries that the tests import.
      **kwargs: Other attributes of py_test, such as size and tags.
    """
    tests = {src.removesuffix(".py"): src for src in native.glob(["**/*_test.py"], exclude)}
    for test, src in tests.items():
        pytest_test(
            name = test,
            src = src,
            data = data + native.glob(["testdata/**"], allow_empty = True),
            deps = deps + [_PACKAGE, _TEST_SUPPORT],
            **kwargs
        )
    if name:
        native.test_suite(name = name, tests = tests.keys())
