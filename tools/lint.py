"""Runs every linter. Example: tools/lint.py --fix base/files/file.cc"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from compile_commands import (
    ROOT,
    Command,
    all_targets,
    execution_root,
    flags_by_source,
    output,
    prefix,
)
from precompiled_headers import with_precompiled_headers


def _sources_of(unit: str) -> list[str]:
    """Returns what a translation unit is made of. See one_translation_unit()."""
    if not unit.endswith(".unit.cc"):
        return [unit]
    return re.findall(r'#include "(.*)"', Path(unit).read_text("utf-8"))


def _tidy(sources: list[str]) -> list[bool]:
    """Runs clang-tidy on the translation units that hold any of `sources`."""
    flags = flags_by_source(all_targets())
    programs = f"{prefix('lint')}/bin"
    tidy = [f"{programs}/clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy"]
    os.chdir(execution_root())
    os.environ["GLIBC_TUNABLES"] = "glibc.malloc.hugetlb=1"  # A tenth faster.
    units = [unit for unit in flags if set(_sources_of(unit)) & set(sources)]
    # The largest go first, so that all cores finish together.
    units.sort(key=lambda unit: -sum(map(os.path.getsize, _sources_of(unit))))
    with ThreadPoolExecutor(os.cpu_count()) as pool, TemporaryDirectory() as folder:
        flags = {unit: flags[unit] for unit in units}
        flags = with_precompiled_headers(
            flags, f"{programs}/clang++", Path(folder), pool
        )
        runs = [[*tidy, unit, "--", *own] for unit, own in flags.items()]
        return list(pool.map(_passes, runs))


def _quick_commands(files: list[str], *, fix: bool) -> list[Command]:
    lint, bazel = f"{prefix('lint')}/bin", f"{prefix('bazel')}/bin"
    cc = [file for file in files if file.endswith((".cc", ".h"))]
    python = [file for file in files if file.endswith(".py")]
    typed = [file for file in python if not file.endswith(("_test.py", "conftest.py"))]
    starlark = [
        file for file in files if file.endswith((".bazel", ".bzl", "WORKSPACE"))
    ]
    checks = [
        ([f"{lint}/clang-format"], ["--dry-run", "--Werror"], ["-i"], cc),
        (
            [f"{bazel}/buildifier"],
            ["--mode=check", "--lint=warn"],
            ["--lint=fix"],
            starlark,
        ),
        ([f"{lint}/ruff", "format"], ["--check"], [], python),
        ([f"{lint}/ruff", "check"], [], ["--fix"], python),
        ([f"{lint}/mypy"], [], [], typed),
    ]
    return [
        [*program, *(fixing if fix else checking), *chosen]
        for program, checking, fixing, chosen in checks
        if chosen
    ]


def _passes(command: Command) -> bool:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--fix", action="store_true", help="reformat, without clang-tidy"
    )
    parser.add_argument("files", nargs="*", help="by default, every tracked file")
    arguments = parser.parse_args()
    fix = arguments.fix
    files = [os.path.relpath(each, ROOT) for each in arguments.files]
    os.chdir(ROOT)
    files = files or output("git", "ls-files").splitlines()
    results = [_passes(command) for command in _quick_commands(files, fix=fix)]

    sources = [] if fix else [file for file in files if file.endswith(".cc")]
    if sources:
        results += _tidy(sources)
    print(f"lint: {results.count(False)} of {len(results)} runs found problems")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
