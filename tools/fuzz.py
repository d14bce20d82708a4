"""Runs libFuzzer on fuzz/targets.cc, with the address and undefined sanitizers.

Example: tools/fuzz.py --minutes 1 fasta tables

The work folder keeps the objects, the inputs that were found, and each target's log.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from compile_commands import (
    ROOT,
    Command,
    execution_root,
    flags_by_source,
    prefix,
    with_dependencies,
)

_CORPUS = ROOT / "fuzz/corpus"
_SANITIZE = ["-O1", "-g1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
# abseil is compiled without the sanitizers, and its headers must agree with it.
_SANITIZE += ["-DNDEBUG_SANITIZER", "-U_FORTIFY_SOURCE", "-w"]
_LIBRARIES = ["archive", "crypto", "curl", "hdf5", "hwloc", "hwy", "miniz", "re2", "z"]
_LIMITS = ["-max_len=16384", "-timeout=5", "-malloc_limit_mb=512", "-rss_limit_mb=4096"]


def _is_fresh(target: Path, root: str) -> bool:
    if not target.exists():
        return False
    inputs = target.with_suffix(".d").read_text().replace("\\\n", " ").split()[1:]
    built = target.stat().st_mtime
    return all(Path(root, each).stat().st_mtime <= built for each in inputs)


def _build(work: Path) -> Path:
    sources = flags_by_source(with_dependencies("//fuzz:entry"))
    # The LibTorch module is embedded as data, so its code must not be linked.
    sources = {s: flags for s, flags in sources.items() if "esmark_libtorch" not in s}
    root, build = execution_root(), prefix("build")
    clang = [f"{prefix('fuzz')}/bin/clang++", "--no-default-config"]
    clang += ["--target=x86_64-conda-linux-gnu", f"--gcc-toolchain={build}"]
    clang += [f"--sysroot={build}/x86_64-conda-linux-gnu/sysroot"]

    def compile_one(source: str, flags: Command) -> Path:
        target = work / f"{source.replace('/', '-')}.o"
        if not _is_fresh(target, root):
            flags = [*flags, *_SANITIZE, "-fsanitize=fuzzer-no-link", "-MD"]
            command = [*clang, *flags, "-c", source, "-o", str(target)]
            subprocess.run(command, cwd=root, check=True)
        return target

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(pool.map(compile_one, sources, sources.values()))
    libraries = [f"{build}/lib/lib{name}.so" for name in _LIBRARIES]
    libraries += map(str, Path(build).glob("lib/libabsl_*.so"))
    link = [
        *clang,
        *_SANITIZE,
        "-fsanitize=fuzzer",
        *map(str, objects),
        "-Wl,--as-needed",
    ]
    link += [*libraries, f"-Wl,-rpath,{build}/lib", "-o", str(work / "fuzzer")]
    subprocess.run(link, check=True)
    return work / "fuzzer"


def _survives(fuzzer: Path, target: str, minutes: float) -> bool:
    found = fuzzer.parent / target
    found.mkdir(exist_ok=True)
    command = [*map(str, [fuzzer, found, _CORPUS / target]), *_LIMITS]
    command += [f"-artifact_prefix={found}-", f"-max_total_time={minutes * 60:.0f}"]
    log = found.with_suffix(".log")
    with log.open("w") as file:
        environment = os.environ | {"ESMARK_FUZZ_TARGET": target}
        code = subprocess.call(command, env=environment, stderr=file)
    done = re.search("^Done .*", log.read_text(errors="replace"), re.MULTILINE)
    summary = done[0] if done and code == 0 else f"FAILED, see {log}"
    print(f"{target}: {summary}", flush=True)
    return code == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="for each target")
    parser.add_argument("--work", type=Path, default=ROOT / "fuzz-work")
    parser.add_argument("targets", nargs="*")
    arguments = parser.parse_args()
    targets = arguments.targets or sorted(each.name for each in _CORPUS.iterdir())
    arguments.work.mkdir(exist_ok=True)
    fuzzer = _build(arguments.work.resolve())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = [pool.submit(_survives, fuzzer, t, arguments.minutes) for t in targets]
    sys.exit(not all(run.result() for run in runs))


if __name__ == "__main__":
    main()
