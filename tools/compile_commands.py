"""How Bazel compiles our sources, for the tools that are built on Clang."""

from __future__ import annotations

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
_GCC_ONLY_FLAGS = {"-fno-canonical-system-headers", "-fpch-deps", "-Werror"}
_DROPPED_WITH_ARGUMENT = {"-c", "-o", "-MF", "-include"}

Command = list[str]


def output(*command: str) -> str:
    """Runs a command in the repository's root."""
    return subprocess.check_output(command, cwd=ROOT, text=True).strip()


def prefix(environment: str) -> str:
    return output(sys.executable, "tools/toolchain/prefixes.py", environment)


def execution_root() -> str:
    """Returns the folder that the paths in the flags are relative to."""
    return output("./bazelw", "info", "execution_root")


def _flags(command: Command) -> Command:
    return [
        word
        for before, word in zip(command, command[1:])
        if not {before, word} & _DROPPED_WITH_ARGUMENT
        and word not in _GCC_ONLY_FLAGS
        and not word.startswith(("-MD", "-frandom-seed"))
    ]


def _with_sources(query: str) -> str:
    return rf"attr(srcs, '\.cc', kind(cc_.*, {query}))"


def all_targets() -> list[str]:
    """Returns the targets that have sources, which need no weights or wheels."""
    targets = "//... except attr(tags, other_libtorch, //...)"
    return output("./bazelw", "query", _with_sources(targets)).split()


def with_dependencies(target: str) -> list[str]:
    # A plain query would download what the toolchains of other platforms depend on.
    query = _with_sources(f"deps({target})")
    lines = output("./bazelw", "cquery", "--noimplicit_deps", query).splitlines()
    return [line.split()[0] for line in lines]


def flags_by_source(targets: list[str]) -> dict[str, Command]:
    """Returns each source's compiler flags, after building the generated headers."""
    output(
        "./bazelw",
        "build",
        "--output_groups=compilation_prerequisites_INTERNAL_",
        *targets,
    )
    query = f"mnemonic(CppCompile, set({' '.join(targets)}))"
    graph = json.loads(output("./bazelw", "aquery", query, "--output=jsonproto"))
    commands = [action["arguments"] for action in graph["actions"]]
    return {each[each.index("-c") + 1]: _flags(each) for each in commands}
