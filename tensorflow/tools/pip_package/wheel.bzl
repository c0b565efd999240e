"""The rule that packs a Python library and its shared libraries as a wheel."""

load("@rules_python//python:defs.bzl", "PyInfo")

def _wheel_impl(ctx):
    package = ctx.attr.package
    files = depset(transitive = [
        package[PyInfo].transitive_sources,
        package[DefaultInfo].default_runfiles.files,
    ]).to_list()
    manifest = ctx.actions.declare_file(ctx.label.name + ".json")
    ctx.actions.write(manifest, json.encode({
        "files": {file.short_path: file.path for file in files},
        "notices": {file.path.split("/licenses/", 1)[1]: file.path for file in ctx.files.notices},
        "patchelf": ctx.file._patchelf.path,
        "strip": None if ctx.var["COMPILATION_MODE"] == "dbg" else ctx.file._strip.path,
    }))

    # A folder, since the wheel's name holds the project's and the interpreter's versions.
    wheel_house = ctx.actions.declare_directory("wheel_house")
    ctx.actions.run(
        executable = ctx.executable._builder,
        arguments = [manifest.path, wheel_house.path],
        inputs = files + ctx.files.notices + ctx.files.metadata + [manifest],
        tools = [ctx.file._patchelf, ctx.file._strip],
        outputs = [wheel_house],
        mnemonic = "Wheel",
        progress_message = "Packing the wheel",
    )
    return [DefaultInfo(files = depset([wheel_house]), runfiles = ctx.runfiles([wheel_house]))]

wheel = rule(
    _wheel_impl,
    attrs = {
        "notices": attr.label_list(allow_files = True, doc = "The licences of bundled code."),
        "metadata": attr.label(doc = "pyproject.toml and the files that it names."),
        "package": attr.label(providers = [PyInfo]),
        "_builder": attr.label(default = ":build_wheel", executable = True, cfg = "exec"),
        "_patchelf": attr.label(default = "@compiler//:bin/patchelf", allow_single_file = True),
        "_strip": attr.label(default = "@compiler//:bin/strip", allow_single_file = True),
    },
)
