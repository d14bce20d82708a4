"""Compiles data files into a program, so that it runs from anywhere."""

load("@rules_cc//cc:defs.bzl", "cc_library")

_HEADER = """\
#pragma once
#include <map>
#include <string_view>
namespace esmark::internal {{
// The contents of each embedded file, by name.
const std::map<std::string_view, std::string_view>& {function}();
}}
"""

_SOURCE = """\
#include "{header}"
namespace esmark::internal {{
{arrays}
const std::map<std::string_view, std::string_view>& {function}() {{
  static const auto* files = new std::map<std::string_view, std::string_view>{{
{entries}
  }};
  return *files;
}}
}}
"""

_ARRAY = """\
static const unsigned char k{0}[] = {{
#embed "{1}" suffix(,)
0}};
"""

_ENTRY = '{{"{1}", {{reinterpret_cast<const char*>(k{0}), sizeof(k{0}) - 1}}}},\n'

def _key(file, folder):
    return file.path.rpartition("/%s/" % folder)[2] if folder else file.basename

def _embedding_impl(ctx):
    files = enumerate(ctx.files.srcs)
    ctx.actions.write(ctx.outputs.header, _HEADER.format(function = ctx.attr.function))
    ctx.actions.write(ctx.outputs.source, _SOURCE.format(
        header = ctx.outputs.header.basename,
        function = ctx.attr.function,
        arrays = "".join([_ARRAY.format(i, file.path) for i, file in files]),
        entries = "".join([_ENTRY.format(i, _key(file, ctx.attr.folder)) for i, file in files]),
    ))

_embedding = rule(
    implementation = _embedding_impl,
    attrs = {
        "folder": attr.string(),
        "function": attr.string(),
        "header": attr.output(),
        "source": attr.output(),
        "srcs": attr.label_list(allow_files = True),
    },
)

def embedded_files(name, srcs, folder = "", **kwargs):
    """Defines a library with one function, which returns the contents of `srcs`.

    The function is named `name` in CamelCase, and is declared in `name`.h.

    Args:
      name: such as "model_files", for the function ModelFiles().
      srcs: the files that the function returns.
      folder: if set, files are named by their path below it, and not by base name.
      **kwargs: passed on to cc_library.
    """
    _embedding(
        name = name + "_sources",
        srcs = srcs,
        folder = folder,
        function = name.title().replace("_", ""),
        header = name + ".h",
        source = name + ".cc",
    )
    cc_library(
        name = name,
        srcs = [name + ".cc"],
        hdrs = [name + ".h"],
        copts = ["--embed-dir=."],
        textual_hdrs = srcs,
        **kwargs
    )
