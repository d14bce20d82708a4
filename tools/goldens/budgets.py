"""Derives error budgets from the panel's runs, as docs/conformance.md explains."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

import torch
from implementations import Sketches
from measurements import Measurement
from probes import RESIDUES, VOCABULARY, Probe, tokenize
from sketch import errors, sketch, token_errors

Limits = dict[str, float]

# Each precision's limit, as a multiple of the worst honest error. The order is from the
# finest precision to the coarsest.
MULTIPLES = {
    "fp32": 8.0,
    "fp16": 2.5,
    "tf32": 2.5,
    "bf16": 2.5,
    "int8": 2.0,
    "fp8": 2.0,
}

# An occasional fresh protein magnifies small errors more than any of the probes does.
_ROOM_FOR_FRESH_INPUTS = {"fp32": 2, "tf32": 2, "fp16": 2}

# In bf16, a different order of summation already changes the rounding of most values.
# No honest runtime can vary much more than that, and a median hardly varies from one
# run to the next.
_MULTIPLES_FOR_REPETITION = {"bf16": 1.5, "int8": 1.5, "fp8": 1.5}

# A wrong scale gives an error many times this large, so the margin can be generous.
_ROOM_FOR_GAIN = 2

# Sketches are stored in fp32, so no smaller error can be measured.
_LEAST_ERROR = 2.0**-23

_LEAST_LOSS = 1e-6  # Lets a few nearly tied mutants swap ranks.

# The corpus has no shorter protein, so no benchmark takes the mean of one.
_SHORTEST_PROTEIN = 14


def worst(found: Iterable[Limits]) -> Limits:
    """Returns the largest value of each name."""
    largest: Limits = {}
    for name, value in itertools.chain.from_iterable(map(dict.items, found)):
        largest[name] = max(largest.get(name, 0), value)
    return largest


def _named(prefix: str, found: Limits) -> Limits:
    return {f"{prefix}/{metric}": value for metric, value in found.items()}


def _shared_probes(one: Sketches, other: Sketches) -> list[str]:
    names = one.keys() & other.keys()
    return [name.removesuffix("/hidden") for name in names if name.endswith("/hidden")]


def _lengths(probe: Probe) -> list[int]:
    return [len(tokenize(text)) for text in probe.texts]


def _errors_against_truth(
    honest: Sketches, truth: Sketches, probes: dict[str, Probe]
) -> Iterator[Limits]:
    for name in _shared_probes(honest, truth):
        for output in ("hidden", "logits"):
            key = f"{name}/{output}"
            yield _named(output, errors(honest[key], truth[key]))
        hidden, exact = honest[f"{name}/hidden"], truth[f"{name}/hidden"].double()
        norm_errors = hidden[:, -1] / exact[:, -1] - 1
        yield {"hidden/worst_norm": float(norm_errors.abs().max())}
        if name == "proteins":
            # Use this as a bound on the gain, since the measured gain may be near zero
            # by chance.
            yield {"hidden/gain": float(norm_errors.square().mean().sqrt())}
        lengths = _lengths(probes[name])
        if min(lengths) - 2 < _SHORTEST_PROTEIN:
            continue
        # Projections are linear, so the goldens hold those of the means too.
        means = honest[f"{name}/means"]
        exact_means = torch.stack([x[1:-1].mean(dim=0) for x in exact.split(lengths)])
        exact_means[:, -1] = means[:, -1]
        found = errors(means, exact_means)
        yield _named("mean", found) | {"fresh/worst_mean": found["worst_token"]}


def _largest_differences(honest: Sketches, truth: Sketches) -> Iterator[Limits]:
    """Yields errors for published/*. Its own inputs are few, so others count too."""
    outputs = {"short/hidden": "hidden", "short/logits": "logits"}
    for key, output in (outputs | {"accuracy/masked": "logits"}).items():
        if key in honest:
            difference = (honest[key] - truth[key])[:, :-1]
            yield {f"published/{output}": float(difference.abs().max())}


def _layer_errors(honest: Sketches, truth: Sketches, hardest: Limits) -> Limits:
    """Layers are kept for one probe, so their errors are scaled to the hardest."""
    pairs = zip(honest["proteins/layers"], truth["proteins/layers"], strict=True)
    layers = [errors(*pair) for pair in pairs]
    return {
        f"layer{index}/{metric}": max(value, _LEAST_ERROR)
        * (hardest[f"hidden/{metric}"] / layers[-1][metric])
        for index, layer in enumerate(layers)
        for metric, value in layer.items()
    }


def _distances(
    one: Sketches, other: Sketches, probes: dict[str, Probe]
) -> Iterator[Limits]:
    """Yields the differences between two honest computations of one answer."""
    for name in _shared_probes(one, other):
        for output in ("hidden", "logits"):
            key = f"{name}/{output}"
            yield _named(f"invariance/{output}", errors(one[key], other[key]))
        logits = (
            x[f"{name}/logits"].split(_lengths(probes[name])) for x in (one, other)
        )
        for pair in zip(*logits, strict=True):
            yield {"invariance/logits/worst_sequence": errors(*pair)["rms"]}
        means = token_errors(one[f"{name}/means"], other[f"{name}/means"])
        yield {"invariance/mean/worst_token": float(means.max())}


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
    """Returns the fraction of predictions that an error within budget could change."""
    right = torch.tensor([[VOCABULARY.index(residue)] for residue in answers])

    def margins(rows: torch.Tensor) -> torch.Tensor:
        rivals = rows[:, :-1].scatter(1, right, -torch.inf)
        return rows.gather(1, right)[:, 0] - rivals.amax(dim=1)

    noise = (margins(honest) - margins(truth)).square().mean().sqrt()
    ties = int((margins(truth).abs() <= multiple * noise).sum())
    return (ties + 0.5) / len(answers)  # The half keeps rounding from deciding.


def _task_limits(
    honest: Sketches, truth: Sketches, probes: dict[str, Probe], multiple: float
) -> Limits:
    if "scan/masked" not in honest:
        return {}

    def task(name: str) -> tuple[torch.Tensor, torch.Tensor, str]:
        return honest[f"{name}/masked"], truth[f"{name}/masked"], probes[name].answers

    return {
        "accuracy/change": _near_ties(*task("accuracy"), multiple),
        # A loss of correlation grows with the square of the noise.
        "scan/rank_loss": multiple**2 * max(_rank_loss(*task("scan")), _LEAST_LOSS),
    }


def _with_margin(found: Limits, precision: str) -> Limits:
    multiple = MULTIPLES[precision]
    return {name: multiple * max(error, _LEAST_ERROR) for name, error in found.items()}


def esm2_limits(
    precision: str, runs: list[Measurement], truth: Sketches, probes: dict[str, Probe]
) -> Limits:
    """Returns the limits of an ESM-2 model, given the runs of one precision's panel."""
    found = []
    for run in runs:
        hardest = worst(_errors_against_truth(run.sketches, truth, probes))
        found += [run.errors, hardest, _layer_errors(run.sketches, truth, hardest)]
        found += _largest_differences(run.sketches, truth)
    for one, other in itertools.combinations(runs, 2):
        found += _distances(one.sketches, other.sketches, probes)
    multiple = MULTIPLES[precision]
    tasks = worst(_task_limits(run.sketches, truth, probes, multiple) for run in runs)
    limits = _with_margin(worst(found), precision) | tasks
    limits["fresh/worst_mean"] *= _ROOM_FOR_FRESH_INPUTS.get(precision, 1)
    limits["hidden/gain"] *= _ROOM_FOR_GAIN
    if precision in _MULTIPLES_FOR_REPETITION:
        name = "repetition/hidden/median_token"
        limits[name] *= _MULTIPLES_FOR_REPETITION[precision] / multiple
    return limits


def family_limits(
    precision: str, runs: list[dict[str, torch.Tensor]], truth: dict[str, torch.Tensor]
) -> Limits:
    """Returns the limits of another class of model, given its whole outputs."""
    found = []
    for run in runs:
        largest = float((run["logits"] - truth["logits"]).abs().max())
        found.append({"logits/largest": largest})
        for output, rows in run.items():
            pair = (sketch(x, whole=False) for x in (rows, truth[output]))
            found.append(_named(output, errors(*pair)))
    return _with_margin(worst(found), precision)


def budgets_of(limits: dict[str, Limits]) -> dict[str, Limits]:
    """Rounds each precision's limits. What passes in one passes in any coarser one."""
    budgets = {}
    finer: Limits = {}
    for precision in MULTIPLES:
        rounded = {name: float(f"{x:.2g}") for name, x in limits[precision].items()}
        budgets[precision] = finer = dict(sorted(worst([rounded, finer]).items()))
    return budgets
