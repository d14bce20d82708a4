"""Writes data/tasks.json: embeddings, scores and contacts by transformers, in fp64.

Usage: make_tasks.py
"""

from __future__ import annotations

import argparse
import json
import math
from typing import Any

import implementations
import torch
from make_goldens import download
from probes import CORPUS, DATA, VOCABULARY, read_fasta

_MASK = VOCABULARY.index("<mask>")
_WINDOW = 1024
_FEATURES = 8  # Of each vector, so many are kept.


def _ids(protein: str) -> torch.Tensor:
    return torch.tensor([[0, *map(VOCABULARY.index, protein), 2]])


def _masked(model: Any, ids: torch.Tensor, token: int) -> torch.Tensor:
    """Returns log-probabilities at a masked token, in a window around it."""
    start = max(0, min(token - _WINDOW // 2, ids.shape[1] - _WINDOW))
    masked = ids.clone()
    masked[0, token] = _MASK
    logits = model(masked[:, start : start + _WINDOW]).logits
    return logits[0, token - start].log_softmax(0)


def _unmasked(model: Any, ids: torch.Tensor) -> torch.Tensor:
    """Returns log-probabilities by token, for up to two windows' worth."""
    length = ids.shape[1]
    weights = torch.ones(_WINDOW, dtype=torch.float64)
    for i in range(1, 257):
        weights[i] = 1 / (1 + math.exp(-(i - 128) / 16))
    for i in range(766, 1023):
        weights[i] = 1 / (1 + math.exp((i - 894) / 16))
    sums = torch.zeros(length, len(VOCABULARY), dtype=torch.float64)
    totals = torch.zeros(length, 1, dtype=torch.float64)
    for start in {0, max(length - _WINDOW, 0)}:
        rows = slice(start, start + _WINDOW)
        window = model(ids[:, rows]).logits[0].log_softmax(1)
        sums[rows] += window * weights[: len(window), None]
        totals[rows] += weights[: len(window), None]
    return sums / totals


def _marginals(model: Any, protein: str, sites: list[list[int]]) -> dict[str, Any]:
    ids = _ids(protein)
    unmasked = _unmasked(model, ids)

    def effect(row: torch.Tensor, site: int) -> float:
        return float(row[VOCABULARY.index("W")] - row[ids[0, site]])

    return {
        "protein": protein,
        "variants": [":".join(f"{protein[i - 1]}{i}W" for i in each) for each in sites],
        "masked": [sum(effect(_masked(model, ids, i), i) for i in v) for v in sites],
        "unmasked": [sum(effect(unmasked[i], i) for i in each) for each in sites],
    }


def _likelihoods(model: Any, protein: str) -> dict[str, Any]:
    def total(text: str) -> float:
        ids = _ids(text)
        tokens = range(1, len(text) + 1)
        return sum(float(_masked(model, ids, i)[ids[0, i]]) for i in tokens)

    head, tail = protein[:9], protein[9:]
    variants = [head + "W" + tail[1:], head + tail[2:], head + "GS" + tail]
    scores = [total(each) - total(protein) for each in variants]
    return {"protein": protein, "variants": variants, "scores": scores}


def _embeddings(model: Any, protein: str) -> dict[str, Any]:
    result = model(_ids(protein), output_hidden_states=True)
    layers = torch.stack([result.hidden_states[i][0, :, :_FEATURES] for i in (3, -1)])
    return {
        "protein": protein,
        "mean": layers[:, 1:-1].mean(1).tolist(),
        "max": layers[:, 1:-1].amax(1).tolist(),
        "cls": layers[:, 0].tolist(),
        "last_residue": layers[:, -2].tolist(),
        "last_logits": result.logits[0, -2].tolist(),
    }


def _contacts(model: Any, protein: str) -> dict[str, Any]:
    model.set_attn_implementation("eager")
    ids = _ids(protein)
    contacts = model.predict_contacts(ids, torch.ones_like(ids))[0]
    return {
        "protein": protein,
        "row_sums": contacts.sum(1).tolist(),
        "row_20": contacts[20].tolist(),
    }


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    pins = json.loads((DATA / "models.json").read_text())
    folder = download(pins["esm2-8m"])
    long = read_fasta((CORPUS / "long.fasta").read_text())[0][1]
    with implementations.in_fp64(implementations.load(folder)) as model:
        tasks = {
            "embed": _embeddings(model, long[100:170]),
            "score": _marginals(model, long[100:170], [[1], [70], [24, 30]]),
            "score_long": _marginals(model, long[:1300], [[5], [650], [900, 1300]]),
            "likelihood": _likelihoods(model, long[100:130]),
            # Long enough for our engine to take its rows in two blocks.
            "contacts": _contacts(model, long[:340]),
        }
    rounded = json.loads(json.dumps(tasks), parse_float=lambda x: round(float(x), 6))
    (DATA / "tasks.json").write_text(json.dumps(rounded) + "\n")


if __name__ == "__main__":
    main()
