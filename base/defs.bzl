"""Macros for C++ libraries and tests, with unity builds and precompiled headers."""

load("@rules_cc//cc:defs.bzl", "cc_test", plain_library = "cc_library")

# Test code is mostly GoogleTest templates, so optimising it is slow and gains nothing.
TEST_COPTS = ["-O0", "-U_FORTIFY_SOURCE"]

# Precompiled headers are used only with GCC, on Linux. Clang validates them against
# file paths, which differ in each Bazel sandbox.
def _with_gcc(items):
    return select({Label("@bazel_tools//src/conditions:linux"): items, "//conditions:default": []})

def _prelude(name):
    return struct(
        # Without -fpch-deps, Bazel would treat the headers inside the precompiled
        # header as unused.
        copts = _with_gcc(["-fpch-deps", "-include", "third_party/%s_prelude.h" % name]),
        deps = _with_gcc([Label("//third_party:%s_prelude" % name)]),
    )

def _translation_unit_impl(ctx):
    includes = ['#include "%s"  // NOLINT\n' % file.path for file in ctx.files.srcs]
    ctx.actions.write(ctx.outputs.out, "".join(includes))

_translation_unit = rule(
    implementation = _translation_unit_impl,
    attrs = {"out": attr.output(), "srcs": attr.label_list(allow_files = True)},
)

def one_translation_unit(name, srcs):
    """Compiles several sources as one, which is known as a unity build.

    Most of a small source's compile time goes to templates that the target's other
    sources also instantiate. The price is that names in the sources' anonymous
    namespaces must not collide.

    Args:
      name: the target that the sources belong to.
      srcs: its .cc files.

    Returns:
      A struct of the `srcs` and the further `deps` to give that target.
    """
    if type(srcs) != "list" or len(srcs) == 1:
        return struct(srcs = srcs, deps = [])
    _translation_unit(name = name + "_unit", srcs = srcs, out = name + ".unit.cc")
    plain_library(name = name + "_sources", textual_hdrs = srcs)
    return struct(srcs = [name + ".unit.cc"], deps = [name + "_sources"])

def cc_library(name, srcs = [], deps = [], implementation_deps = [], **kwargs):
    """Bazel's cc_library as one translation unit, with a precompiled header.

    Args:
      name: the target.
      srcs: its .cc files.
      deps: the libraries that its headers use.
      implementation_deps: the libraries that only its sources use.
      **kwargs: passed on to Bazel's cc_library.
    """

    # A precompiled header is valid only for the flags that it was compiled with.
    if not srcs or "copts" in kwargs:
        plain_library(name = name, srcs = srcs, deps = deps, implementation_deps = implementation_deps, **kwargs)
        return
    unit = one_translation_unit(name, srcs)
    prelude = _prelude("json" if "//base/text:json" in deps + implementation_deps else "base")
    plain_library(
        name = name,
        srcs = unit.srcs,
        copts = prelude.copts,
        implementation_deps = implementation_deps + unit.deps + prelude.deps,
        deps = deps,
        **kwargs
    )

def unit_test(name, srcs = None, deps = [], size = "small", **kwargs):
    """A GoogleTest program, compiled as one translation unit.

    Args:
      name: the target.
      srcs: its .cc files. The default is `name`.cc.
      deps: its libraries, apart from main().
      size: as for cc_test.
      **kwargs: passed on to cc_test.
    """
    unit = one_translation_unit(name, srcs or [name + ".cc"])
    prelude = _prelude("test")
    cc_test(
        name = name,
        srcs = unit.srcs,
        copts = TEST_COPTS + prelude.copts,
        size = size,
        deps = deps + [Label("//base:test_main")] + unit.deps + prelude.deps,
        **kwargs
    )
