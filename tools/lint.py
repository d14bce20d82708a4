"""Runs every linter on every tracked file. Usage: tools/lint.py [--fix] [FILE...]"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

_ROOT = Path(__file__).resolve().parents[1]
_GCC_ONLY_FLAGS = {"-fno-canonical-system-headers", "-Werror"}

Command = list[str]


def _output(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def _programs(environment: str) -> str:
    prefix = _output(sys.executable, "tools/toolchain/prefixes.py", environment)
    return f"{prefix.strip()}/bin"


def _compile_commands() -> dict[str, Command]:
    """Builds first, since clang-tidy needs the generated headers."""
    # Only those with sources: the tests of the larger models would fetch weights.
    with_sources = r"attr(srcs, '\.cc', kind(cc_.*, //...))"
    targets = _output("./bazelw", "query", with_sources).split()
    _output("./bazelw", "build", "--output_groups=compilation_outputs", *targets)
    query = f"mnemonic(CppCompile, set({' '.join(targets)}))"
    graph = json.loads(_output("./bazelw", "aquery", query, "--output=jsonproto"))
    commands = [action["arguments"] for action in graph["actions"]]
    return {
        command[command.index("-c") + 1]: [
            each for each in command if each not in _GCC_ONLY_FLAGS
        ]
        for command in commands
    }


def _tidy(sources: list[str]) -> list[bool]:
    """Runs clang-tidy on those of `sources` that this platform builds."""
    commands = _compile_commands()
    root = _output("./bazelw", "info", "execution_root").strip()
    with tempfile.TemporaryDirectory() as folder:
        entries = [
            {"directory": root, "file": source, "arguments": command}
            for source, command in commands.items()
        ]
        Path(folder, "compile_commands.json").write_text(json.dumps(entries))
        tidy = [f"{_programs('lint')}/clang-tidy", "--quiet", "-p", folder]
        tidy.append(f"--config-file={_ROOT}/.clang-tidy")
        runs = ([*tidy, f"{root}/{source}"] for source in sources if source in commands)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(_passes, runs))


def _quick_commands(files: list[str], *, fix: bool) -> list[Command]:
    lint, bazel = _programs("lint"), _programs("bazel")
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
    fix = "--fix" in sys.argv
    files = [os.path.relpath(each, _ROOT) for each in sys.argv[1:] if each != "--fix"]
    os.chdir(_ROOT)
    files = files or _output("git", "ls-files").splitlines()
    results = [_passes(command) for command in _quick_commands(files, fix=fix)]

    sources = [] if fix else [file for file in files if file.endswith(".cc")]
    if sources:
        results += _tidy(sources)
    print(f"lint: {results.count(False)} of {len(results)} runs found problems")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
