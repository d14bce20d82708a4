"""Measures this machine's table for docs/performance.md, and prints it as Markdown.

Example: tools/throughput_table.py bazel-bin/esmark --python venv/bin/python

Each cell is the median of several runs of `esmark bench` against OpenVINO. Flags
that follow the program and are not listed here, such as --python, are passed on.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

# OpenVINO has no int8 without calibration data, so its bf16 stands in.
PEER_PRECISIONS = {"fp32": "fp32", "bf16": "bf16", "int8": "bf16"}

# The larger the model, the longer and steadier a round.
ROUNDS = {"esm2-8m": 12, "esm2-35m": 8, "esm2-150m": 4, "esm2-650m": 2}


class Figures(NamedTuple):
    tokens_per_second: float
    share_of_ceiling: float
    times_peer: float


def _measure(esmark: str, model: str, precision: str, flags: list[str]) -> Figures:
    with TemporaryDirectory() as folder:
        command = [
            *(esmark, "bench", f"--filter=throughput/{model}/mixed"),
            *(f"--model={model}", f"--precision={precision}", "--vs=openvino"),
            *(f"--vs-precision={PEER_PRECISIONS[precision]}", "--no-tuning"),
            *(f"--rounds={ROUNDS[model]}", f"--out={folder}/result", *flags),
        ]
        if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
            sys.exit(f"The run of {model} in {precision} did not pass.")
        result = json.loads(Path(folder, "result/result.json").read_text("utf-8"))
    ours, theirs = result["benchmarks"]
    pairs = [
        (own["value"], other["value"])
        for own, other in zip(ours["samples"], theirs["samples"])
    ]
    return Figures(
        median(own for own, _ in pairs),
        ours["counters"].get("share_of_ceiling", float("nan")),
        median(own / other for own, other in pairs),
    )


def _cells(runs: list[Figures]) -> str:
    speed, share, ratio = map(median, zip(*runs))
    ratios = [run.times_peer for run in runs]
    spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
    return f"{speed:,.0f} | {share:.0%} | {ratio:.2f} ({spread})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("esmark", help="the program to measure")
    parser.add_argument("--models", nargs="+", choices=ROUNDS, default=ROUNDS)
    parser.add_argument(
        "--precisions", nargs="+", choices=PEER_PRECISIONS, default=PEER_PRECISIONS
    )
    parser.add_argument("--runs", type=int, default=3)
    arguments, flags = parser.parse_known_args()

    print("| Model | Precision | Tokens/s | Share of ceiling | Times OpenVINO |")
    print("|---|---|---|---|---|")
    for model in arguments.models:
        for precision in arguments.precisions:
            runs = [
                _measure(arguments.esmark, model, precision, flags)
                for _ in range(arguments.runs)
            ]
            print(f"| `{model}` | {precision} | {_cells(runs)} |", flush=True)


if __name__ == "__main__":
    main()
