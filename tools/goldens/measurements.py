"""Runs one member of the panel on an ESM-2 model, and keeps what the budgets need."""

from __future__ import annotations

import copy
import dataclasses
import gc
from pathlib import Path
from typing import Any

import implementations
import torch
from implementations import Sketches, outputs_of, sketches_of
from operators import operator_errors
from panel import Member
from probes import CORPUS, Probe, read_fasta
from roundings import exact
from sketch import errors, sketch, token_errors

# The inputs of the cases published/*.
_PUBLISHED_IDS = {
    "logits": [0, 1, 2, 3, 4, 5],
    "hidden": [0, 6, 4, 13, 5, 4, 16, 12, 11, 7, 2],
}

_LONG_PROTEIN = read_fasta((CORPUS / "long.fasta").read_text())[0][1]

# The input of the case invariance/*/repetition.
_REPEATED = Probe(["KA<mask>IS", "AAAA", 30 * "Y", _LONG_PROTEIN[:200]])


@dataclasses.dataclass
class Measurement:
    """What one member did.

    Attributes:
        sketches: As the goldens have them, by PROBE/OUTPUT. PROBE/means is the sketch
            of each sequence's mean.
        errors: Those that need no golden, by the names of their limits.
    """

    sketches: Sketches = dataclasses.field(default_factory=dict)
    errors: dict[str, float] = dataclasses.field(default_factory=dict)

    def keep_worst(self, prefix: str, found: dict[str, float]) -> None:
        """Raises each error PREFIX/METRIC to the one in `found`, if that is larger."""
        for metric, value in found.items():
            name = f"{prefix}/{metric}"
            self.errors[name] = max(self.errors.get(name, 0), value)


def _distance(actual: torch.Tensor, truth: torch.Tensor) -> dict[str, float]:
    return errors(sketch(actual, whole=False), sketch(truth, whole=False))


def _published_outputs(model: Any) -> dict[str, torch.Tensor]:
    logits = model(torch.tensor([_PUBLISHED_IDS["logits"]])).logits
    hidden = model.esm(torch.tensor([_PUBLISHED_IDS["hidden"]])).last_hidden_state
    return {"logits": logits.float(), "hidden": hidden.float()}


def _local_errors(teacher: Any, probe: Probe, layers: torch.Tensor) -> dict[str, float]:
    """Returns each layer's error on its own input, for the median token."""
    hooks = [
        layer.register_forward_pre_hook(
            lambda _, inputs, given=given: (given[None].to(inputs[0]), *inputs[1:])
        )
        for layer, given in zip(teacher.esm.encoder.layer, layers, strict=False)
    ]
    # transformers would record the first layer's input, which has been replaced.
    embedded = []
    hooks.append(
        teacher.esm.embeddings.register_forward_hook(
            lambda _, _inputs, output: embedded.append(output[0])
        )
    )
    [outputs] = outputs_of(teacher, probe)
    for hook in hooks:
        hook.remove()
    truth = [*embedded, *outputs["layers"][1:]]
    return {
        f"layer{index}/median_token": float(
            token_errors(*(sketch(x, whole=False) for x in pair)).quantile(0.5)
        )
        for index, pair in enumerate(zip(layers, truth, strict=True))
    }


def _measure_repetition(
    plain: Any, member: Member, first: Sketches, result: Measurement
) -> None:
    varying = dataclasses.replace(member, varies=True)
    with varying.running(copy.deepcopy(plain)) as model:
        again = sketches_of([*outputs_of(model, _REPEATED)], _REPEATED)
    for output, rows in again.items():
        median = float(token_errors(rows, first[output]).quantile(0.5))
        found = errors(rows, first[output]) | {"median_token": median}
        result.keep_worst(f"repetition/{output}", found)


def measure(folder: Path, member: Member, probes: dict[str, Probe]) -> Measurement:
    """Runs `member` on `probes`, and on the inputs of the cases without a golden."""
    gc.collect()
    torch.manual_seed(0)
    plain = implementations.load(folder)
    result = Measurement(errors=operator_errors(plain, member))
    with member.running(copy.deepcopy(plain)) as model:
        published = _published_outputs(model)
        repeated = sketches_of([*outputs_of(model, _REPEATED)], _REPEATED)
        for name, probe in probes.items():
            outputs = [*outputs_of(model, probe)]
            for output, rows in sketches_of(outputs, probe).items():
                result.sketches[f"{name}/{output}"] = rows
            means = torch.stack([member.mean(x["hidden"][1:-1]) for x in outputs])
            result.sketches[f"{name}/means"] = sketch(means, whole=False)
            exact_means = torch.cat([each["mean"] for each in outputs])
            result.keep_worst("own/mean", _distance(means, exact_means))
            if name == "proteins":
                hidden = torch.cat([each["hidden"] for each in outputs])
                logits = torch.cat([each["logits"] for each in outputs])
                layers = outputs[1]["layers"]
    del model

    for output, truth in _published_outputs(plain).items():
        largest = float((published[output] - truth).abs().max())
        result.errors[f"published/{output}"] = largest
    # Sums of quantized products do not depend on their order.
    if member.activations is exact:
        _measure_repetition(plain, member, repeated, result)

    gc.collect()  # Models refer to themselves, and 650M is about to double in size.
    # fp32 is exact enough to judge any precision but its own.
    judge = None if member.precision == "fp32" else Member("fp32", "plain")
    with implementations.running(plain, judge) as teacher:
        head = teacher.lm_head(hidden.to(teacher.dtype))
        result.keep_worst("own/logits", _distance(logits, head))
        protein = Probe(probes["proteins"].texts[1:2])
        result.keep_worst("local", _local_errors(teacher, protein, layers))
    return result
