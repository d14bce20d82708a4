"""Cross-compiles the fast CPU backend for Arm, and judges it under QEMU.

Example: tools/arm/test_neon.py bazel-bin/esmark --filter 'operator/*'

It runs on x86-64 Linux, and installs the tools that it needs. Emulation is hundreds
of times slower than a CPU, and says nothing of speed.
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

_HERE = Path(__file__).resolve().parent
_ROOT = _HERE.parents[1]

# The instruction set that the engine must choose on each core, and the precisions to
# run. Graviton 2 has the first core. The second has bf16, and the same fp32 kernels.
_CORES = {"neoverse-n1": "neon", "neoverse-n2": "neon-bf16"}
_PRECISIONS = {"neoverse-n1": ["fp32", "bf16"], "neoverse-n2": ["bf16"]}

# Each is one translation unit. The slowest comes first.
_SOURCES = [
    ["engine/kernels/cpu/simd/targets.cc"],
    ["conformance/minimal_subject.cc"],
    ["engine/models/*.cc"],
    ["engine/kernels/cpu/*.cc", "engine/kernels/*.cc"],
    ["engine/checkpoint/safetensors.cc", "engine/checkpoint/tensor_reader.cc"],
    ["engine/runtime/forward.cc"],
    ["base/files/file.cc", "base/files/work_file.cc"],
    ["base/files/mapped_file.cc", "base/files/truncation_guard.cc"],
    ["base/process/interrupt.cc", "base/text/json.cc", "base/threads/*.cc"],
]


def _prefix(name: str) -> Path:
    command = [sys.executable, str(_ROOT / "tools/toolchain/prefixes.py"), name]
    return Path(subprocess.check_output(command, text=True).strip())


def _cross_compile(folder: Path) -> Path:
    compiler = _prefix("arm_tools") / "bin/aarch64-conda-linux-gnu-g++"
    libraries = _prefix("arm_libraries")
    # Highway is mostly headers, so the kernels get the release that esmark ships with.
    for name in ["hwy", "nlohmann"]:
        (folder / name).symlink_to(_prefix("build") / "include" / name)
    flags = ["-std=c++20", "-O2", "-DNDEBUG", "-ffp-contract=off", "-pthread"]
    flags += ["-Wno-psabi", f"-I{_ROOT}", f"-isystem{folder}"]
    flags += [f"-isystem{_HERE}/include", f"-isystem{libraries}/include"]

    def compile_unit(index: int) -> Path:
        unit = folder / f"unit{index}.cc"
        paths = [path for each in _SOURCES[index] for path in sorted(_ROOT.glob(each))]
        paths = [path for path in paths if not path.stem.endswith("_test")]
        unit.write_text("".join(f'#include "{path}"\n' for path in paths))
        subprocess.run([compiler, *flags, "-c", unit], cwd=folder, check=True)
        return unit.with_suffix(".o")

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(pool.map(compile_unit, range(len(_SOURCES))))
    program = folder / "minimal_subject"
    link = ["-pthread", f"-Wl,--as-needed,-rpath,{libraries}/lib", "-o", str(program)]
    shared = [libraries / "lib/libhwy.so", *libraries.glob("lib/libabsl_*.so")]
    subprocess.run([compiler, *link, *objects, *shared], check=True)
    return program


def _passes(conform: list[str], program: Path, core: str, precision: str) -> bool:
    tools = _prefix("arm_tools")
    emulator = [f"{tools}/bin/qemu-execve-aarch64", "-cpu", core]
    emulator += ["-L", f"{tools}/aarch64-conda-linux-gnu/sysroot", str(program)]
    out = program.with_name(f"{core}-{precision}")
    flags = [f"--subject=cmd:{shlex.join(emulator)}", f"--precision={precision}"]
    print(f"{core}, {precision}:", flush=True)
    if subprocess.run([*conform, *flags, f"--out={out}"], check=False).returncode != 0:
        return False
    # If the self-check failed, the engine would fall back to other kernels, and those
    # would pass.
    result = json.loads((out / "result.json").read_text("utf-8"))
    return bool(result["subjects"][0]["notes"]["isa"] == _CORES[core])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("esmark", help="the program that judges")
    parser.add_argument("--filter", default="parity/*", help="the cases to run")
    parser.add_argument("--core", action="append", choices=_CORES, help="default: all")
    arguments = parser.parse_args()
    conform = [arguments.esmark, "conform", "--timeout=3600"]
    conform.append(f"--filter={arguments.filter}")
    with TemporaryDirectory() as folder:
        program = _cross_compile(Path(folder))
        failed = [
            f"{core} in {precision}"
            for core in arguments.core or _CORES
            for precision in _PRECISIONS[core]
            if not _passes(conform, program, core, precision)
        ]
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
