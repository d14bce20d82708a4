"""Qualifies and times a device, with the PyTorch of the Python that runs this.

It needs no network, ends within a time limit, and leaves one folder to send back.
"""

from __future__ import annotations

import argparse
import ctypes
import dataclasses
import importlib.metadata
import importlib.util
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tarfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory

# esmark's exit codes, from the best to the worst.
_OUTCOMES = {0: "pass", 3: "incomplete", 2: "refused", 4: "error", 1: "FAIL"}
_INCOMPLETE = 3
_ERROR = 4

# The time that an interrupted step gets to write its results.
_GRACE_SECONDS = 15

_LOADERS = {
    "x86_64": "/lib64/ld-linux-x86-64.so.2",
    "aarch64": "/lib/ld-linux-aarch64.so.1",
}


@dataclasses.dataclass(frozen=True)
class Step:
    """One esmark command.

    Attributes:
        name: Of its result folder and its log.
        arguments: All but those that choose the device and LibTorch.
        timed: Whether its figures matter, so that it must run alone.
        optional: Whether the whole run may pass although this step was incomplete.
    """

    name: str
    arguments: list[str]
    timed: bool = False
    optional: bool = False


class Kit:
    """The unpacked program, and what it is to run on."""

    def __init__(self, folder: Path, torch: Path, options: argparse.Namespace) -> None:
        self._folder = folder
        self._device = options.device
        self._kind = options.device.lower().partition(":")[0]
        self.esmark = folder / "esmark/bin/esmark"
        self._runtime = [f"--libtorch={torch}"]
        modes = _nvidia_smi("--query-gpu=compute_mode", "--format=csv")
        self.is_exclusive = self._kind == "cuda" and "Exclusive" in modes
        # Steps that are not timed share the device, and take four cores each.
        cores = len(os.sched_getaffinity(0))
        self.concurrent_steps = 1 if self.is_exclusive else max(1, cores // 4)
        self._plugin = options.plugin
        if self._kind == "sim" and not self._plugin:
            release = ".".join(importlib.metadata.version("torch").split(".")[:2])
            self._plugin = folder / f"esmark/lib/sim_plugin_{release}.so"
        if self._plugin:
            self._runtime.append(f"--plugin={self._plugin}")

    def command(self, step: Step, out: Path) -> list[str]:
        """Returns the whole command line of `step`."""
        place = [f"--device={self._device}", f"--python={sys.executable}"]
        if not step.timed and self.concurrent_steps > 1:
            place.append("--threads=4")
        results = f"--out={out / step.name}"
        return [str(self.esmark), *step.arguments, *place, *self._runtime, results]

    def steps(self) -> list[Step]:
        """Returns the steps, the most important first."""
        small = [f"--model={self._folder / 'esm2-8m'}"]
        # A rehearsal computes on the CPU, where 650M would take too long.
        rehearsal = self._kind in ("cpu", "sim")
        large = ["--random-weights", f"--model=esm2-{'35m' if rehearsal else '650m'}"]
        qualify = ["qualify", *small, "--rounds=2"]
        bf16 = "--precision=bf16"
        steps = [
            Step("qualify-fp32", [*qualify, "--precision=fp32"]),
            Step("qualify-fp16", [*qualify, "--precision=fp16"]),
            Step("qualify-bf16-no-toolkit", [*qualify, bf16, self._without_toolkit()]),
        ]
        # Python does not load a plug-in, so transformers cannot use its device.
        has_peer = not self._plugin
        for precision in ["fp32", "bf16", "fp16"] if has_peer else []:
            conform = ["conform", *small, "--subject=transformers"]
            conform.append(f"--precision={precision}")
            steps.append(Step(f"transformers-{precision}", conform))
        steps.append(Step("qualify-bf16", [*qualify, bf16, "--soak=20s"], timed=True))

        bench = ["bench", bf16, "--no-tuning"]
        throughput = [*bench, "--filter=throughput/*"]
        # A GPU in exclusive mode admits one process, so each subject gets its own run.
        paired = has_peer and not self.is_exclusive
        peer = ["--vs=transformers"] if paired else []
        steps.append(Step("bench-large", [*throughput, *large, *peer], timed=True))
        if has_peer and not paired:
            eager = [*throughput, *large, "--subject=transformers"]
            steps.append(Step("bench-eager", eager, timed=True))
        if has_peer:
            flag = "--vs" if paired else "--subject"
            compiled = [*throughput, *large, f"{flag}=transformers_compiled"]
            steps.append(Step("bench-compiled", compiled, timed=True, optional=True))
        steps.append(Step("bench-8m", [*throughput, *small, *peer], timed=True))
        # On a GPU, 8M is so quick that a sweep would mostly time the protocol.
        sweep = [*bench, *(small if rehearsal else large), "--rounds=3"]
        for kind in ["batch", "length"]:
            points = f"--filter=scaling/*/{kind}/*"
            steps.append(Step(f"{kind}-sweep", [*sweep, points], timed=True))
        return steps

    def _without_toolkit(self) -> str:
        """Returns the flag for an engine that finds no CUDA library but the driver.

        An installed toolkit could supply one that is missing from PyTorch's wheels.
        """
        driver = self._folder / "driver"
        driver.mkdir()
        for library in _driver_libraries():
            (driver / library.name).symlink_to(library)
        # esmark looks for its modules beside the program that the system started.
        loader = self.esmark.with_name("esmark-loader")
        shutil.copy(_LOADERS[os.uname().machine], loader)
        command = [str(loader), "--inhibit-cache", "--library-path", str(driver)]
        command += [str(self.esmark), "serve", *self._runtime]
        return f"--subject=cmd:{shlex.join(command)}"


def _driver_libraries() -> list[Path]:
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return []
    mappings = Path("/proc/self/maps").read_text().split()
    folder = Path(next(word for word in mappings if "/libcuda.so" in word)).parent
    return [*folder.glob("libcuda.so*"), *folder.glob("libnvidia-*")]


def _nvidia_smi(*arguments: str) -> str:
    if not shutil.which("nvidia-smi"):
        return ""
    command = ["nvidia-smi", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def _unpack(folder: Path) -> None:
    with zipfile.ZipFile(sys.argv[0]) as kit, kit.open("payload.tar.xz") as packed:
        payload = tarfile.open(fileobj=packed, mode="r|xz")  # noqa: SIM115
        # The archive is trusted, since it is part of this program. Python 3.9 has no
        # extraction filters.
        payload.extraction_filter = lambda entry, _: entry
        payload.extractall(folder)


class Runner:
    """Runs steps until the time is up, and keeps their outcomes."""

    def __init__(self, kit: Kit, out: Path, deadline: float) -> None:
        self._kit = kit
        self._out = out
        self._deadline = deadline
        self.codes: list[int] = []

    def stop(self) -> None:
        """Lets no further step start."""
        self._deadline = 0

    def run(self, step: Step) -> None:
        """Runs `step`, and adds a line about it to summary.txt."""
        start = time.monotonic()
        code, remark = _INCOMPLETE, ", not run for lack of time"
        if start < self._deadline:
            code, remark = self._execute(step, self._deadline - start)
        if not (step.optional and code == _INCOMPLETE):
            self.codes.append(code)
        seconds = time.monotonic() - start
        self.report(f"{step.name:24} {seconds:4.0f} s  {_OUTCOMES[code]}{remark}")
        log = self._out / f"{step.name}.log"
        if step.timed and log.exists():
            for line in log.read_text("utf-8", "replace").splitlines():
                if " tokens/s" in line:
                    self.report(line)

    def report(self, line: str) -> None:
        """Prints `line`, and adds it to summary.txt."""
        print(line, flush=True)
        with (self._out / "summary.txt").open("a", encoding="utf-8") as summary:
            summary.write(line + "\n")

    def _execute(self, step: Step, seconds: float) -> tuple[int, str]:
        command = self._kit.command(step, self._out)
        with (self._out / f"{step.name}.log").open("w", encoding="utf-8") as log:
            print(shlex.join(command), file=log, flush=True)
            process = subprocess.Popen(command, stdout=log, stderr=log)
        try:
            code = process.wait(seconds)
        except subprocess.TimeoutExpired:
            process.terminate()
            try:
                code = process.wait(_GRACE_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                code = _INCOMPLETE
            return (
                code if code in _OUTCOMES else _INCOMPLETE,
                ", stopped for lack of time",
            )
        remark = f"; see {step.name}.log" if code != 0 else ""
        return code if code in _OUTCOMES else _ERROR, remark


def _parse_options() -> tuple[argparse.Namespace, Path]:
    """Returns the options, and the folder of this Python's torch."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", help="cpu and sim are rehearsals")
    parser.add_argument("--plugin", help="a LibTorch backend for --device")
    parser.add_argument("--out", type=Path, default=Path("esmark-first-run"))
    parser.add_argument("--minutes", type=float, default=10, help="the time limit")
    parser.add_argument("--only", default="*", help="a glob of the steps to run")
    options = parser.parse_args()
    torch = importlib.util.find_spec("torch")
    if torch is None or torch.origin is None:
        parser.error(f"{sys.executable} has no torch; run this with a Python that has")
    if options.device.lower() == "all" or "," in options.device:
        parser.error("--device takes one device, such as cuda:0")
    try:
        options.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot make {options.out}: {error.strerror}")
    if any(options.out.iterdir()):
        parser.error(f"{options.out} is not empty; remove it, or give another --out")
    return options, Path(torch.origin).parent


def main() -> None:
    start = time.monotonic()
    options, torch = _parse_options()
    out = options.out.resolve()
    # The temporary folder may forbid running programs.
    with TemporaryDirectory(prefix="unpacked-", dir=out) as folder:
        _unpack(Path(folder))
        kit = Kit(Path(folder), torch, options)
        runner = Runner(kit, out, start + 60 * options.minutes - 2 * _GRACE_SECONDS)
        # Ctrl-C also reaches esmark, which then writes what it has.
        signal.signal(signal.SIGINT, lambda *_: runner.stop())
        version = subprocess.check_output([kit.esmark, "--version"], text=True).strip()
        runner.report(f"{version} on {options.device}, with {torch}")
        if state := _nvidia_smi("--query"):
            (out / "nvidia-smi.txt").write_text(state, "utf-8")
        steps = [step for step in kit.steps() if fnmatch(step.name, options.only)]
        with ThreadPoolExecutor(kit.concurrent_steps) as pool:
            list(pool.map(runner.run, [step for step in steps if not step.timed]))
        for step in steps:
            if step.timed:
                runner.run(step)
    worst = max(runner.codes, key=list(_OUTCOMES).index, default=_INCOMPLETE)
    seconds = time.monotonic() - start
    runner.report(f"{_OUTCOMES[worst].upper()} in {seconds:.0f} s. Send back {out}")
    sys.exit(worst)


if __name__ == "__main__":
    main()
