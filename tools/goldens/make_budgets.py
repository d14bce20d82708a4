"""Writes data/goldens/budgets.json from the panel's runs.

Example: make_budgets.py esm2-8m t5-small
"""

from __future__ import annotations

import argparse
import json
import re
import sys
from pathlib import Path

import make_families
import safetensors.torch
from budgets import MULTIPLES, Limits, budgets_of, esm2_limits, family_limits, worst
from make_goldens import download
from measurements import measure
from panel import PANEL, Member
from probes import DATA, Probe, make_probes
from small_models import SMALL_MODELS

_BUDGETS = DATA / "goldens/budgets.json"

# These probes are two thirds of the work, so only the first member of each precision
# runs them.
_COSTLY_PROBES = {"accuracy", "scan"} | {
    f"length-{n}" for n in (192, 256, 1022, 1023, 2100)
}


def _members(precision: str) -> list[Member]:
    return [member for member in PANEL if member.precision == precision]


def _probes_for(member: Member, probes: dict[str, Probe]) -> dict[str, Probe]:
    if member == _members(member.precision)[0]:
        return probes
    return {name: probes[name] for name in probes if name not in _COSTLY_PROBES}


def _earlier_limits(model: str, precision: str) -> Limits:
    """Returns the limits of parity that edition 3's honest run gave a large model.

    A few of their tokens are so sensitive that two honest runs, which differ only in
    the order of their sums, have errors a factor of two apart. So that run counts too.
    """
    if model not in ("esm2-150m", "esm2-650m"):
        return {}
    earlier = json.loads(_BUDGETS.with_name("budgets-edition-3.json").read_text())
    return {
        name: limit
        for name, limit in earlier[model].get(precision, {}).items()
        if re.fullmatch(r"(hidden|logits|layer\d+)/\w+", name)
    }


def _esm2_limits(name: str, folder: Path, precisions: list[str]) -> dict[str, Limits]:
    truth = safetensors.torch.load_file(DATA / f"goldens/{name}.safetensors")
    probes = make_probes()
    limits = {}
    for precision in precisions:
        print(f"measuring {name} in {precision}", file=sys.stderr)
        runs = [
            measure(folder, member, _probes_for(member, probes))
            for member in _members(precision)
        ]
        found = esm2_limits(precision, runs, truth, probes)
        limits[precision] = worst([found, _earlier_limits(name, precision)])
    return limits


def _family_limits(name: str, folder: Path, precisions: list[str]) -> dict[str, Limits]:
    print(f"measuring {name}", file=sys.stderr)
    truth = make_families.run(folder, None)
    limits = {}
    for precision in precisions:
        runs = [make_families.run(folder, member) for member in _members(precision)]
        limits[precision] = family_limits(precision, runs, truth)
    return limits


def _write(name: str, limits: dict[str, Limits], *, extend: bool) -> None:
    """Updates a model's budgets in the file, which has a line for each precision."""
    models = json.loads(_BUDGETS.read_text())
    if extend:
        limits = {
            precision: worst([budget, limits.get(precision, {})])
            for precision, budget in models[name].items()
        }
    models[name] = budgets_of(limits)
    entries = []
    for model, precisions in sorted(models.items()):
        lines = [
            f' "{precision}": {json.dumps(budget, allow_nan=False)}'
            for precision, budget in precisions.items()
        ]
        entries.append(f'"{model}": {{\n' + ",\n".join(lines) + "\n}")
    _BUDGETS.write_text("{\n" + ",\n".join(entries) + "\n}\n")


def main() -> None:
    pins = json.loads((DATA / "models.json").read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help="by default, all that have goldens")
    parser.add_argument(
        "--extend",
        choices=MULTIPLES,
        help="after adding a member of this precision: run only that precision's "
        "members, and count them beside the run that made the present budgets",
    )
    arguments = parser.parse_args()
    precisions = [arguments.extend] if arguments.extend else list(MULTIPLES)
    for name in arguments.models or [*SMALL_MODELS, *pins]:
        if name in SMALL_MODELS:
            limits = _family_limits(name, DATA / "families" / name, precisions)
        elif pins[name]["family"] == "esm":
            limits = _esm2_limits(name, download(pins[name]), precisions)
        else:
            limits = _family_limits(name, download(pins[name]), precisions)
        _write(name, limits, extend=bool(arguments.extend))


if __name__ == "__main__":
    main()
