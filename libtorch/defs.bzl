"""Builds the LibTorch module for one release of LibTorch."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//base:defs.bzl", "one_translation_unit")

# This release of rules_cc exports neither symbol, so the native ones are used.
_cc_common = cc_common  # buildifier: disable=native-cc-common
_CcInfo = CcInfo  # buildifier: disable=native-cc-info,name-conventions

def module_file(release):
    return "esmark_libtorch_%s.so" % release

def libtorch_module(name, headers, srcs, hdrs, deps, tags = []):
    """Defines the module as a shared library, and its code as the library `name`_code.

    The module is not linked to LibTorch, because the engine loads LibTorch first. So
    one file serves every build of a release, wherever that build is installed.

    Args:
      name: the shared library, which module_file() names.
      headers: LibTorch's headers.
      srcs: the module's sources.
      hdrs: the module's headers.
      deps: its other libraries.
      tags: for all its targets.
    """
    unit = one_translation_unit(name, srcs)
    cc_library(
        name = name + "_code",
        srcs = unit.srcs,
        hdrs = hdrs,
        implementation_deps = unit.deps,
        tags = tags,
        visibility = ["//perf:__pkg__"],
        deps = deps + [headers],
        alwayslink = True,
    )
    cc_binary(
        name = name,
        linkopts = select({
            "@bazel_tools//src/conditions:darwin": ["-undefined", "dynamic_lookup"],
            # In an archive, abseil's library is in the parent folder.
            "//conditions:default": ["-Wl,--disable-new-dtags,-rpath,$$ORIGIN/.."],
        }),
        linkshared = True,
        tags = tags,
        deps = [name + "_code"],
    )

def _interface_digest_impl(ctx):
    contexts = [dep[_CcInfo].compilation_context for dep in ctx.attr.deps]
    headers = _cc_common.merge_compilation_contexts(compilation_contexts = contexts).headers
    own = ctx.files.srcs + [
        file
        for file in headers.to_list()
        if file.is_source and file.owner.workspace_name == ctx.label.workspace_name
    ]
    ctx.actions.run_shell(
        command = """echo "#define ESMARK_INTERFACE_DIGEST \\"$(cat "$@" | cksum)\\"" > """ +
                  ctx.outputs.out.path,
        arguments = sorted([file.path for file in own]),
        inputs = own,
        outputs = [ctx.outputs.out],
        use_default_shell_env = True,
    )

interface_digest = rule(
    implementation = _interface_digest_impl,
    doc = "Writes a header with a checksum of `srcs`, and of every header of ours that `deps` expose.",
    attrs = {"deps": attr.label_list(providers = [_CcInfo]), "out": attr.output(), "srcs": attr.label_list(allow_files = True)},
)
