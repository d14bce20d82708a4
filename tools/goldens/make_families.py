"""Writes data/families from transformers. Usage: make_families.py"""

from __future__ import annotations

import argparse
import json
import random
import shutil
from pathlib import Path
from typing import Any

import implementations
import safetensors.torch
import torch
import transformers
from budgets import MULTIPLES, budget_of
from make_goldens import download
from probes import DATA
from sketch import errors, sketch
from small_models import SMALL_MODELS

_FAMILIES = DATA / "families"
_LENGTHS = (1, 2, 5, 9, 14, 23, 37, 62)  # Without the first and the last token.
_ESM_MASK = 32

_Ids = list[list[int]]


def _inputs(config: Any) -> tuple[_Ids, _Ids]:
    """Returns seeded ids, and the decoder's if there is one."""
    rng = random.Random(1)

    def ids(length: int, vocabulary: int) -> list[int]:
        return [0, *(rng.randrange(4, vocabulary) for _ in range(length)), 2]

    sequences = [ids(length, config.vocab_size) for length in _LENGTHS]
    if config.model_type == "esm":
        sequences[3][2:6] = [_ESM_MASK, config.pad_token_id, 5, config.pad_token_id]
        return sequences, []
    if "Classification" in config.architectures[0]:
        # The last eos counts, wherever it is.
        sequences[4][3], sequences[4][-2:] = 2, [2, 5]
        return sequences, [[2, *each[:-1]] for each in sequences]
    vocabulary = getattr(config, "decoder_vocab_size", config.vocab_size)
    return sequences, [ids(length, vocabulary) for length in _LENGTHS[::-1]]


def _run(
    folder: Path, config: Any, precision: str, inputs: tuple[_Ids, _Ids]
) -> dict[str, torch.Tensor]:
    model_class = getattr(transformers, config.architectures[0])
    parts: dict[str, list[torch.Tensor]] = {"logits": [], "hidden": []}
    sequences, decoder_sequences = inputs
    with (
        implementations.load(folder, precision, model_class) as model,
        torch.inference_mode(),
    ):
        for i, ids in enumerate(sequences):
            given = {"input_ids": torch.tensor([ids])}
            if decoder_sequences:
                given["decoder_input_ids"] = torch.tensor([decoder_sequences[i]])
            result = model(**given, output_hidden_states=True)
            layers = result.get("decoder_hidden_states") or result.hidden_states
            parts["logits"].append(result.logits.flatten(0, -2))
            parts["hidden"].append(layers[-1][0])
    return {name: torch.cat(part).double() for name, part in parts.items()}


def _golden(folder: Path) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
    config = transformers.AutoConfig.from_pretrained(folder)
    inputs = _inputs(config)
    truth = _run(folder, config, "fp64", inputs)
    sketches = {name: sketch(rows, whole=False) for name, rows in truth.items()}
    budgets = {}
    finer: dict[str, float] = {}
    for precision, multiple in MULTIPLES.items():
        honest = _run(folder, config, precision, inputs)
        found = {
            "logits/largest": float((honest["logits"] - truth["logits"]).abs().max())
        }
        for name, rows in honest.items():
            for metric, value in errors(
                sketch(rows, whole=False), sketches[name]
            ).items():
                found[f"{name}/{metric}"] = value
        limits = {name: multiple * error for name, error in found.items()}
        budgets[precision] = finer = budget_of(limits, finer)
    description = {
        "architecture": config.architectures[0],
        "ids": inputs[0],
        "decoder_ids": inputs[1],
        "budgets": budgets,
    }
    return description, sketches


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    shutil.rmtree(_FAMILIES, ignore_errors=True)
    folders = {name: _FAMILIES / name for name in SMALL_MODELS}
    for name, model in SMALL_MODELS.items():
        model.write(folders[name])
    for name, pin in json.loads((DATA / "models.json").read_text()).items():
        if pin["family"] != "esm":
            folders[name] = download(pin)

    lines = []
    tensors: dict[str, torch.Tensor] = {}
    for name, folder in folders.items():
        description, sketches = _golden(folder)
        lines.append(f"{json.dumps(name)}: {json.dumps(description, allow_nan=False)}")
        tensors |= {f"{name}/{output}": rows for output, rows in sketches.items()}
    (_FAMILIES / "goldens.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    safetensors.torch.save_file(tensors, _FAMILIES / "goldens.safetensors")


if __name__ == "__main__":
    main()
