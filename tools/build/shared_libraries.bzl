"""Links libtensorflow.so and the libraries that are loaded on top of it."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

_CORE = "//tensorflow:libtensorflow.so"
_BACKEND = "tensorflow/core/cuda/"
_EXPORTS = "//tools/build:exports.lds"

# The machine's C++ runtime may be older than the compiler's. Sanitizers intercept the shared one.
_PRIVATE_RUNTIME = select({
    "//tools/build:asan": [],
    "//tools/build:tsan": [],
    "//conditions:default": ["-l:libstdc++.a", "-l:libgcc.a"],
})

def _is_in_core(label):
    folder = label.package + "/"
    return folder.startswith(("tensorflow/core/", "tensorflow/c/")) and not folder.startswith(_BACKEND)

def _without_core_impl(ctx):
    merged = cc_common.merge_cc_infos(cc_infos = [dep[CcInfo] for dep in ctx.attr.deps])
    inputs = merged.linking_context.linker_inputs.to_list()
    kept = depset([item for item in inputs if not _is_in_core(item.owner)], order = "topological")
    return [CcInfo(
        compilation_context = merged.compilation_context,
        linking_context = cc_common.create_linking_context(linker_inputs = kept),
    )]

_without_core = rule(
    _without_core_impl,
    doc = "Has the headers of `deps`, and their code except that which libtensorflow.so holds.",
    attrs = {"deps": attr.label_list(providers = [CcInfo])},
)

def _shared_library(name, deps, linker_inputs = [], linkopts = [], **kwargs):
    cc_binary(
        name = name,
        additional_linker_inputs = [_EXPORTS] + linker_inputs,
        linkopts = linkopts + [
            "-Wl,-soname," + name,
            "-Wl,--version-script=$(location %s)" % _EXPORTS,
            "-Wl,-Bsymbolic-functions",
        ] + _PRIVATE_RUNTIME,
        linkshared = True,
        deps = deps,
        **kwargs
    )

def tf_core_library(name, deps, **kwargs):
    """Links `deps` into the one shared library that holds the core."""
    _shared_library(
        name = name,
        deps = deps + ["//tools/build:exception_state_owner"],
        linkopts = ["-Wl,--no-undefined"],
        **kwargs
    )

def _client_library(name, deps, data = [], linkopts = [], **kwargs):
    up_to_core = "/.." * native.package_name().count("/")
    _shared_library(
        name = name,
        data = data + [_CORE],
        deps = deps + ["//tools/build:exception_state_borrower"],
        linker_inputs = [_CORE],
        linkopts = linkopts + ["$(location %s)" % _CORE, "-Wl,-rpath,$$ORIGIN" + up_to_core],
        **kwargs
    )

def tf_core_backend(name, deps, tags, **kwargs):
    """Links the CUDA backend among `deps` into a library that libtensorflow.so loads."""
    _without_core(name = name + ".deps", deps = deps, tags = tags)
    _client_library(name, [name + ".deps"], linkopts = ["-Wl,--no-undefined"], tags = tags, **kwargs)

def tf_core_client(name, srcs, deps, copts = [], data = [], **kwargs):
    """Builds a shared library that calls libtensorflow.so, and holds no second copy of the core.

    Args:
      name: The file's name.
      srcs: C++ sources and private headers. They are compiled as one unit, because pybind11 alone
        takes ten seconds in each. So their private names must differ.
      deps: C++ libraries. Those under tensorflow/core and tensorflow/c give only their headers.
      copts: Compiler options for `srcs`.
      data: Files needed at run time.
      **kwargs: Common attributes, such as visibility.
    """
    _without_core(name = name + ".deps", deps = deps)
    sources = [src for src in srcs if src.endswith(".cc")]
    includes = ["'#include \"%s/%s\"'" % (native.package_name(), src) for src in sources]
    native.genrule(
        name = name + ".joined",
        outs = [name + ".cc"],
        cmd = "printf '%s\\n' " + " ".join(includes) + " > $@",
    )
    cc_library(
        name = name + ".objects",
        srcs = [name + ".cc"],
        textual_hdrs = srcs,
        copts = copts,
        deps = [name + ".deps"],
        alwayslink = True,
    )
    _client_library(name, [name + ".objects"], data, **kwargs)
