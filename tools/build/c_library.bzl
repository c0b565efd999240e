"""Lays the C API's headers and TensorFlow's library names beside libtensorflow.so."""

load("@rules_cc//cc:defs.bzl", "cc_binary")

def _include_folder_impl(ctx):
    copies = []
    for header in ctx.files.headers:
        copies.append(ctx.actions.declare_file("include/" + header.short_path))
        ctx.actions.symlink(output = copies[-1], target_file = header)
    return [DefaultInfo(files = depset(copies), runfiles = ctx.runfiles(copies))]

tf_include_folder = rule(
    _include_folder_impl,
    doc = "Puts `headers` under `include/` in this package.",
    attrs = {"headers": attr.label_list(allow_files = True)},
)

def tf_library_aliases(name, library, aliases):
    """Gives a shared library other names, in a wheel, which cannot hold links.

    Each alias is an ELF filter. It lists the C API's functions for the linker, and makes the
    loader take them from `library`.

    Args:
      name: That of the group of files.
      library: A shared library in this package.
      aliases: The files' names.
    """
    exports = "//tools/build:exports.lds"
    native.genrule(
        name = name + ".symbols",
        srcs = [library],
        outs = [name + ".c"],
        cmd = "$(NM) -D --defined-only $< | " +
              "sed -nE 's/.* T ((_ZN10tensorflow[0-9]+)?TFE?_[A-Za-z0-9_]*).*/void \\1(void) {}/p' > $@",
        toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
    )
    for alias in aliases:
        cc_binary(
            name = alias,
            srcs = [name + ".c"],
            additional_linker_inputs = [exports],
            linkopts = [
                "-Wl,-soname," + alias,
                "-Wl,--filter=" + library,
                "-Wl,-rpath,$$ORIGIN",
                "-Wl,--version-script=$(location %s)" % exports,
            ],
            linkshared = True,
        )
    native.filegroup(name = name, srcs = aliases)
