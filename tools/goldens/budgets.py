"""Derives error budgets from honest runs. docs/conformance.md gives the reasons."""

from __future__ import annotations

import torch
from implementations import Sketches
from probes import RESIDUES, VOCABULARY, Probe
from sketch import errors

# From finest to coarsest: how many times the honest error is allowed.
MULTIPLES = {"fp32": 8.0, "fp16": 2.5, "bf16": 2.5, "int8": 2.0}

# The most that one rounding can cost. int8 engines run all but linears in bf16.
_ROUNDOFF = {"fp32": 2.0**-24, "fp16": 2.0**-11, "bf16": 2.0**-8, "int8": 2.0**-8}
_LEAST_LOSS = 1e-6  # Lets a few nearly tied mutants swap ranks.


def _hardest(honest: Sketches, truth: Sketches, output: str) -> dict[str, float]:
    found = [errors(honest[k], truth[k]) for k in truth if k.endswith(f"/{output}")]
    return {metric: max(error[metric] for error in found) for metric in found[0]}


def _rank_loss(honest: torch.Tensor, truth: torch.Tensor, wild_type: str) -> float:
    """Returns one minus the Spearman correlation of two mutational scans."""
    sites = [
        (row, VOCABULARY.index(old), VOCABULARY.index(new))
        for row, old in enumerate(wild_type)
        for new in RESIDUES
        if new != old
    ]
    row, old, new = torch.tensor(sites).T
    scores = torch.stack([x[row, new].double() - x[row, old] for x in (honest, truth)])
    return 1 - float(scores.argsort().argsort().double().corrcoef()[0, 1])


def _near_ties(
    honest: torch.Tensor, truth: torch.Tensor, answers: str, multiple: float
) -> float:
    """Returns the share of masks that an error within budget could get otherwise."""
    right = torch.tensor([[VOCABULARY.index(residue)] for residue in answers])

    def margins(rows: torch.Tensor) -> torch.Tensor:
        rivals = rows[:, :-1].scatter(1, right, -torch.inf)
        return rows.gather(1, right)[:, 0] - rivals.amax(dim=1)

    noise = (margins(honest) - margins(truth)).square().mean().sqrt()
    ties = int((margins(truth).abs() <= multiple * noise).sum())
    return (ties + 0.5) / len(answers)  # The half keeps rounding from deciding.


def _limits(
    precision: str, honest: Sketches, truth: Sketches, probes: dict[str, Probe]
) -> dict[str, float]:
    found = {}
    for output in ("hidden", "logits"):
        for metric, value in _hardest(honest, truth, output).items():
            found[f"{output}/{metric}"] = value

    # Layers are kept for one probe, so their errors are scaled to the hardest.
    pairs = zip(honest["proteins/layers"], truth["proteins/layers"], strict=True)
    layers = [errors(*pair) for pair in pairs]
    for index, layer in enumerate(layers):
        for metric, value in layer.items():
            hardness = found[f"hidden/{metric}"] / layers[-1][metric]
            floor = _ROUNDOFF["fp32"] * 2  # Sketches are stored in fp32.
            found[f"layer{index}/{metric}"] = max(value, floor) * hardness

    whole_model = found["hidden/rms"]
    found["operator/rms"] = whole_model if precision == "fp32" else _ROUNDOFF[precision]
    found["linear/rms"] = whole_model if precision == "int8" else found["operator/rms"]

    def task(name: str) -> tuple[torch.Tensor, torch.Tensor, str]:
        return honest[f"{name}/masked"], truth[f"{name}/masked"], probes[name].answers

    multiple = MULTIPLES[precision]
    return {name: multiple * error for name, error in found.items()} | {
        "accuracy/change": _near_ties(*task("accuracy"), multiple),
        # A loss of correlation grows with the square of the noise.
        "scan/rank_loss": multiple**2 * max(_rank_loss(*task("scan")), _LEAST_LOSS),
    }


def budget_of(limits: dict[str, float], finer: dict[str, float]) -> dict[str, float]:
    """Rounds `limits`. What passes in a finer precision passes in this one too."""
    return {
        name: max(float(f"{limit:.2g}"), finer.get(name, 0))
        for name, limit in limits.items()
    }


def derive_budgets(
    truth: Sketches, runs: dict[str, Sketches], probes: dict[str, Probe]
) -> dict[str, dict[str, float]]:
    """Returns each precision's limits, given an honest run in each."""
    budgets = {}
    finer: dict[str, float] = {}
    for precision in MULTIPLES:
        limits = _limits(precision, runs[precision], truth, probes)
        budgets[precision] = finer = budget_of(limits, finer)
    return budgets
