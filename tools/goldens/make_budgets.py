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

# Two thirds of the work. Only the first member of each precision runs them.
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


def _esm2_budgets(name: str, folder: Path) -> dict[str, Limits]:
    truth = safetensors.torch.load_file(DATA / f"goldens/{name}.safetensors")
    probes = make_probes()
    limits = {}
    for precision in MULTIPLES:
        print(f"measuring {name} in {precision}", file=sys.stderr)
        runs = [
            measure(folder, member, _probes_for(member, probes))
            for member in _members(precision)
        ]
        found = esm2_limits(precision, runs, truth, probes)
        limits[precision] = worst([found, _earlier_limits(name, precision)])
    return budgets_of(limits)


def _family_budgets(name: str, folder: Path) -> dict[str, Limits]:
    print(f"measuring {name}", file=sys.stderr)
    truth = make_families.run(folder, None)
    limits = {}
    for precision in MULTIPLES:
        runs = [make_families.run(folder, member) for member in _members(precision)]
        limits[precision] = family_limits(precision, runs, truth)
    return budgets_of(limits)


def _write(name: str, budgets: dict[str, Limits]) -> None:
    """Replaces one model's budgets in the file, which has a line for each precision."""
    models = json.loads(_BUDGETS.read_text()) | {name: budgets}
    entries = []
    for model, precisions in sorted(models.items()):
        lines = [
            f' "{precision}": {json.dumps(limits, allow_nan=False)}'
            for precision, limits in precisions.items()
        ]
        entries.append(f'"{model}": {{\n' + ",\n".join(lines) + "\n}")
    _BUDGETS.write_text("{\n" + ",\n".join(entries) + "\n}\n")


def main() -> None:
    pins = json.loads((DATA / "models.json").read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help="by default, all that have goldens")
    for name in parser.parse_args().models or [*SMALL_MODELS, *pins]:
        if name in SMALL_MODELS:
            _write(name, _family_budgets(name, DATA / "families" / name))
        elif pins[name]["family"] == "esm":
            _write(name, _esm2_budgets(name, download(pins[name])))
        else:
            _write(name, _family_budgets(name, download(pins[name])))


if __name__ == "__main__":
    main()
