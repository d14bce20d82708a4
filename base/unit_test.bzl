"""The usual kind of test."""

load("@rules_cc//cc:defs.bzl", "cc_test")

def unit_test(name, deps = [], size = "small", **kwargs):
    """A GoogleTest program made from `name`.cc.

    Args:
      name: the target, and its source file without the extension.
      deps: its libraries, apart from main().
      size: as for cc_test.
      **kwargs: passed on to cc_test.
    """
    cc_test(
        name = name,
        srcs = [name + ".cc"],
        size = size,
        deps = deps + [Label("//base:test_main")],
        **kwargs
    )
