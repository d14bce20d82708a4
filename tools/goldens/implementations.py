"""Runs transformers in fp64 for the truth, or as a member of the panel."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import torch
from panel import Member
from probes import Probe, tokenize
from sketch import sketch
from transformers import EsmForMaskedLM

Sketches = dict[str, torch.Tensor]


def load(folder: Path, model_class: Any = EsmForMaskedLM) -> Any:
    """Returns the model of `folder` in fp32, ready for inference."""
    model = model_class.from_pretrained(folder, dtype=torch.float32)
    return model.eval().requires_grad_(False)


@contextlib.contextmanager
def in_fp64(model: Any) -> Iterator[Any]:
    """Casts `model` in place. The model must be run only within this context."""
    # RoPE and token dropout cast to float, which would round the truth.
    with (
        mock.patch.object(torch.Tensor, "float", torch.Tensor.double),
        mock.patch.object(torch, "float", torch.double),
    ):
        yield model.double()


def running(model: Any, member: Member | None) -> Any:
    """Returns the context in which `model` computes as `member`, or else in fp64."""
    return in_fp64(model) if member is None else member.running(model)


def outputs_of(model: Any, probe: Probe) -> Iterator[dict[str, torch.Tensor]]:
    """Yields the whole outputs of each of the probe's sequences."""
    # Only sequences of one length share a call, so nothing is ever padded.
    for _, equals in itertools.groupby(map(tokenize, probe.texts), len):
        ids = torch.tensor(list(equals))
        result = model(ids, output_hidden_states=True)
        for row, logits in enumerate(result.logits):
            layers = torch.stack([layer[row] for layer in result.hidden_states])
            yield {
                "hidden": layers[-1],
                "logits": logits,
                "mean": layers[-1, 1:-1].double().mean(dim=0, keepdim=True),
                "layers": layers,
                "masked": logits[ids[row] == model.config.mask_token_id],
            }


def sketches_of(outputs: list[dict[str, torch.Tensor]], probe: Probe) -> Sketches:
    """Returns what is kept of a probe's outputs, with its sequences end to end."""
    return {
        name: torch.cat(
            [
                sketch(each[name], whole=probe.whole or name == "mean")
                for each in outputs
            ],
            dim=-2,
        )
        for name in probe.outputs
    }


def run_truth(folder: Path, probes: dict[str, Probe]) -> Sketches:
    """Returns the fp64 sketches of every probe's outputs, named PROBE/OUTPUT."""
    with in_fp64(load(folder)) as model:
        return {
            f"{name}/{output}": rows
            for name, probe in probes.items()
            for output, rows in sketches_of([*outputs_of(model, probe)], probe).items()
        }


def run_without_rescaling(folder: Path, probe: Probe) -> torch.Tensor:
    """Returns the hidden sketch of a model that lacks token dropout's 0.88."""
    model = load(folder)
    model.esm.embeddings.register_forward_hook(lambda _, _x, y: y / 0.88)
    return sketches_of([*outputs_of(model, probe)], probe)["hidden"]


def run_quality(folder: Path, probe: Probe) -> Sketches:
    """Returns the fp32 results on `probe`. See conformance/cases/quality.h."""
    logits, means = [], []
    for outputs in outputs_of(load(folder), probe):
        logits.append(outputs["masked"])
        means.append(sketch(outputs["mean"], whole=True))
    rows = torch.cat(logits).double()
    answers = torch.tensor(tokenize(probe.answers)[1:-1])
    losses = torch.nn.functional.cross_entropy(rows, answers, reduction="none")
    masks = torch.stack([losses, rows.argmax(dim=1) == answers], dim=1)
    return {"quality/masks": masks.float(), "quality/mean": torch.cat(means)}
