"""How Bazel compiles our sources, for the tools that are built on Clang."""

from __future__ import annotations

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
_GCC_ONLY_FLAGS = {"-fno-canonical-system-headers", "-Werror"}
_FLAGS_OF_ONE_FILE = {"-c", "-o", "-MF"}

Command = list[str]


def output(*command: str) -> str:
    """Runs a command in the repository's root."""
    return subprocess.check_output(command, cwd=ROOT, text=True).strip()


def prefix(environment: str) -> str:
    return output(sys.executable, "tools/toolchain/prefixes.py", environment)


def execution_root() -> str:
    """Returns the folder in which the flags hold."""
    return output("./bazelw", "info", "execution_root")


def _flags(command: Command) -> Command:
    return [
        word
        for before, word in zip(command, command[1:])
        if not {before, word} & _FLAGS_OF_ONE_FILE
        and word not in _GCC_ONLY_FLAGS
        and not word.startswith(("-MD", "-frandom-seed"))
    ]


def flags_by_source(pattern: str) -> dict[str, Command]:
    """Builds the targets of a query first, for the sake of the generated headers."""
    # Only those with sources: the tests of the larger models would fetch weights.
    with_sources = rf"attr(srcs, '\.cc', kind(cc_.*, {pattern}))"
    targets = output("./bazelw", "query", with_sources).split()
    output("./bazelw", "build", "--output_groups=compilation_outputs", *targets)
    query = f"mnemonic(CppCompile, set({' '.join(targets)}))"
    graph = json.loads(output("./bazelw", "aquery", query, "--output=jsonproto"))
    commands = [action["arguments"] for action in graph["actions"]]
    return {each[each.index("-c") + 1]: _flags(each) for each in commands}
