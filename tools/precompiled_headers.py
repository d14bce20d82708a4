"""Precompiles the libraries' headers, whose parsing is most of clang-tidy's time."""

from __future__ import annotations

import functools
import re
import subprocess
from collections import Counter, defaultdict
from concurrent.futures import Executor
from pathlib import Path

from compile_commands import ROOT, Command

_LIBRARIES = ("absl/", "ATen/", "CLI/", "gmock/", "nlohmann/")
_ALIASES = {"c10/": "ATen/", "gtest/": "gmock/"}
_LEAST_USERS = 4
# These flags define macros, on which a source must agree with its precompiled header.
_OPTIMISATION = re.compile(r"-O\d|-[DU]_FORTIFY_SOURCE.*")


def _library(header: str) -> str | None:
    if re.fullmatch(r"\w+", header):
        return "std"
    folder = header.partition("/")[0] + "/"
    return _ALIASES.get(folder, folder if folder in _LIBRARIES else None)


@functools.cache
def _outside_headers(file: str) -> frozenset[str]:
    """Returns the libraries' headers that `file` includes, also through ours."""
    if not (ROOT / file).is_file():
        return frozenset([file] if _library(file) else [])
    text = (ROOT / file).read_text("utf-8")
    includes = re.findall(r'^#include ["<](.*)[">]', text, re.MULTILINE)
    return frozenset().union(*map(_outside_headers, includes))


def with_precompiled_headers(
    flags: dict[str, Command], clang: str, folder: Path, pool: Executor
) -> dict[str, Command]:
    """Returns new flags by source. Those that use the same libraries share a header."""
    flags = {
        source: [flag for flag in own if not _OPTIMISATION.fullmatch(flag)]
        for source, own in flags.items()
    }
    groups = defaultdict(list)
    for source in flags:
        groups[frozenset(map(_library, _outside_headers(source)))].append(source)

    def precompile(number: int, sources: list[str]) -> None:
        uses = Counter(each for file in sources for each in _outside_headers(file))
        common = sorted(each for each, count in uses.items() if count >= _LEAST_USERS)
        if not common:
            return
        header = folder / f"{number}.h"
        header.write_text("".join(f"#include <{each}>\n" for each in common))
        command = [
            clang,
            "--no-default-config",
            *min(map(flags.__getitem__, sources), key=len),
        ]
        command += ["-fpch-instantiate-templates", "-xc++-header", str(header)]
        subprocess.run([*command, "-o", f"{header}.pch"], check=True)
        for source in sources:
            flags[source] += ["-include-pch", f"{header}.pch"]

    list(pool.map(precompile, range(len(groups)), groups.values()))
    return flags
