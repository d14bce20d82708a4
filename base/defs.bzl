"""The usual kinds of library and test."""

load("@rules_cc//cc:defs.bzl", "cc_test", plain_library = "cc_library")

# Tests are mostly GoogleTest's templates, which take long to optimise and gain nothing.
TEST_COPTS = ["-O0", "-U_FORTIFY_SOURCE"]

# Clang would check a precompiled header against paths, which differ in each sandbox.
def _with_gcc(items):
    return select({Label("@bazel_tools//src/conditions:linux"): items, "//conditions:default": []})

def _prelude(name):
    return struct(
        # Without -fpch-deps, Bazel would take the headers in it for unused.
        copts = _with_gcc(["-fpch-deps", "-include", "third_party/%s_prelude.h" % name]),
        deps = _with_gcc([Label("//third_party:%s_prelude" % name)]),
    )

def cc_library(name, deps = [], **kwargs):
    """Bazel's cc_library, with the precompiled header that suits its `deps`.

    Args:
      name: the target.
      deps: its libraries.
      **kwargs: passed on.
    """

    # A precompiled header holds for one set of flags.
    if "srcs" not in kwargs or "copts" in kwargs:
        plain_library(name = name, deps = deps, **kwargs)
        return
    own = kwargs.pop("implementation_deps", [])
    if "@libtorch" in deps + own:
        prelude = _prelude("tensor")
    elif "//base:json" in deps + own or "@json" in deps + own:
        prelude = _prelude("json")
    else:
        prelude = _prelude("base")
    plain_library(name = name, copts = prelude.copts, implementation_deps = own + prelude.deps, deps = deps, **kwargs)

def unit_test(name, deps = [], size = "small", **kwargs):
    """A GoogleTest program made from `name`.cc.

    Args:
      name: the target, and its source file without the extension.
      deps: its libraries, apart from main().
      size: as for cc_test.
      **kwargs: passed on to cc_test.
    """
    prelude = _prelude("test")
    cc_test(
        name = name,
        srcs = [name + ".cc"],
        copts = TEST_COPTS + prelude.copts,
        size = size,
        deps = deps + [Label("//base:test_main")] + prelude.deps,
        **kwargs
    )
