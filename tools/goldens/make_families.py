"""Writes data/families from transformers. Usage: make_families.py

make_budgets.py writes their budgets.
"""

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
from make_goldens import download
from panel import Member
from probes import DATA
from sketch import sketch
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
    if not config.is_encoder_decoder:
        sequences[3][2:6] = [_ESM_MASK, config.pad_token_id, 5, config.pad_token_id]
        return sequences, []
    if "Classification" in config.architectures[0]:
        # The last eos counts, wherever it is.
        sequences[4][3], sequences[4][-2:] = 2, [2, 5]
        return sequences, [[2, *each[:-1]] for each in sequences]
    vocabulary = getattr(config, "decoder_vocab_size", config.vocab_size)
    return sequences, [ids(length, vocabulary) for length in _LENGTHS[::-1]]


def run(folder: Path, member: Member | None) -> dict[str, torch.Tensor]:
    """Returns the whole outputs of `member`, or else of fp64, on the seeded inputs."""
    config = transformers.AutoConfig.from_pretrained(folder)
    model_class = getattr(transformers, config.architectures[0])
    parts: dict[str, list[torch.Tensor]] = {"logits": [], "hidden": []}
    sequences, decoder_sequences = _inputs(config)
    model = implementations.load(folder, model_class)
    with implementations.running(model, member):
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
    truth = run(folder, None)
    sketches = {name: sketch(rows, whole=False) for name, rows in truth.items()}
    description = {
        "architecture": config.architectures[0],
        "ids": inputs[0],
        "decoder_ids": inputs[1],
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
