"""Generates code from the .proto schemas.

The schemas lie together in one folder, while other programs expect them under tensorflow/core:
`schemas/framework/tensor.proto` is imported as "tensorflow/core/framework/tensor.proto", and gives
the header "tensorflow/core/framework/tensor.upb.h" and `tensorflow.core.framework.tensor_pb2`.
"""

load("@rules_cc//cc:defs.bzl", "cc_library")

_FOLDER = "tensorflow/core/formats/schemas"
_IMPORT_PREFIX = "tensorflow/core"
_UPB_PLUGINS = ["@libraries//:bin/protoc-gen-upb", "@libraries//:bin/protoc-gen-upb_minitable"]

def _generate_impl(ctx):
    # Where protoc's paths start, relative to the output tree, and then relative to this package.
    root = ctx.attr.root
    package = ctx.label.package + "/"
    imports = [_IMPORT_PREFIX + src.path.removeprefix(_FOLDER) for src in ctx.files.srcs]
    imports += ctx.attr.well_known
    outputs = [
        ctx.actions.declare_file((root + name.removesuffix(".proto") + suffix).removeprefix(package))
        for name in imports
        for suffix in ctx.attr.suffixes
    ]
    arguments = ctx.actions.args()
    arguments.add("--proto_path=%s=%s" % (_IMPORT_PREFIX, _FOLDER))
    arguments.add_all(ctx.files.plugins, format_each = "--plugin=%s")
    for generator in ctx.attr.generators:
        arguments.add("--%s_out=%s/%s" % (generator, ctx.bin_dir.path, root))
    arguments.add_all(imports)
    ctx.actions.run(
        executable = ctx.file._protoc,
        arguments = [arguments],
        inputs = ctx.files.srcs,
        tools = ctx.files.plugins,
        outputs = outputs,
        mnemonic = "Protoc",
    )
    return [DefaultInfo(files = depset(outputs))]

_generate = rule(
    _generate_impl,
    attrs = {
        "generators": attr.string_list(),
        "plugins": attr.label_list(allow_files = True),
        "root": attr.string(),
        "srcs": attr.label_list(allow_files = [".proto"]),
        "suffixes": attr.string_list(),
        "well_known": attr.string_list(doc = "Schemas that come with protoc, to generate too."),
        "_protoc": attr.label(default = "@libraries//:bin/protoc", allow_single_file = True),
    },
)

def tf_schema_cc_library(name, srcs, **kwargs):
    """The C accessors and tables of `srcs`, for protobuf's runtime upb."""
    _generate(
        name = name + ".generated",
        srcs = srcs,
        generators = ["upb", "upb_minitable"],
        plugins = _UPB_PLUGINS,
        root = native.package_name() + "/generated/",
        suffixes = [".upb.h", ".upb_minitable.c", ".upb_minitable.h"],
        well_known = ["google/protobuf/any.proto", "google/protobuf/wrappers.proto"],
    )
    cc_library(
        name = name,
        srcs = [name + ".generated"],
        hdrs = [name + ".generated"],
        includes = ["generated"],
        linkstatic = True,
        deps = ["//third_party:protobuf"],
        **kwargs
    )

def tf_schema_cc_reflection(name, srcs, **kwargs):
    """The headers that upb's reflection needs, and the schemas' descriptors.

    Args:
      name: Also that of `<name>.inc`, which lists the bytes of a FileDescriptorSet.
      srcs: The schemas.
      **kwargs: Other attributes of cc_library.
    """
    _generate(
        name = name + ".generated",
        generators = ["upb", "upb_minitable"],
        plugins = _UPB_PLUGINS,
        root = native.package_name() + "/generated/",
        # The tables themselves are in the library.
        suffixes = [".upb.h", ".upb_minitable.h"],
        well_known = ["google/protobuf/descriptor.proto"],
    )
    describe = "$(location @libraries//:bin/protoc) --proto_path=%s=%s" % (_IMPORT_PREFIX, _FOLDER)
    native.genrule(
        name = name + ".described",
        srcs = srcs,
        outs = [name + ".inc"],
        cmd = describe + " --include_imports --descriptor_set_out=$@.pb $(SRCS) && " +
              "od -An -v -tu1 $@.pb | sed 's/[0-9]\\+/&,/g' > $@",
        tools = ["@libraries//:bin/protoc"],
    )
    cc_library(
        name = name,
        hdrs = [name + ".generated", name + ".inc"],
        includes = ["generated"],
        deps = ["//third_party:protobuf"],
        **kwargs
    )

def tf_schema_py_modules(name, srcs, **kwargs):
    """The `_pb2.py` files of `srcs`. Only //tensorflow can declare files at their paths."""
    _generate(name = name, srcs = srcs, generators = ["python"], suffixes = ["_pb2.py"], **kwargs)
