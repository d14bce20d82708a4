"""Writes the inputs and the truth of data/goldens. Example: make_goldens.py esm2-8m

make_budgets.py writes the budgets.
"""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import implementations
import safetensors.torch
import tokenizer_texts
import torch
import transformers
from huggingface_hub import snapshot_download
from probes import DATA, Probe, make_probes, make_quality_probe

_GOLDENS = DATA / "goldens"


def _write_json(name: str, value: object) -> None:
    (_GOLDENS / name).write_text(json.dumps(value, indent=1) + "\n", "ascii")


def download(pin: dict[str, Any]) -> Path:
    """Returns the folder of an entry of data/models.json."""
    files = list(pin["sha256"])
    return Path(
        snapshot_download(
            pin["repository"], revision=pin["revision"], allow_patterns=files
        )
    )


def _write_tokenizer_golden(folder: Path) -> None:
    tokenizer = transformers.EsmTokenizer(str(folder / "vocab.txt"))
    groups = {"rules": tokenizer_texts.RULES, "random": tokenizer_texts.random_texts()}
    golden = {
        name: {"texts": texts, "ids": tokenizer(texts).input_ids}
        for name, texts in groups.items()
    }
    (_GOLDENS / "tokenizer.json").write_text(json.dumps(golden) + "\n", "ascii")


def _write_golden(name: str, pin: dict[str, Any], probes: dict[str, Probe]) -> None:
    folder = download(pin)
    truth = implementations.run_truth(folder, probes)
    truth["proteins/unscaled"] = implementations.run_without_rescaling(
        folder, probes["proteins"]
    )
    truth |= implementations.run_quality(folder, make_quality_probe())
    safetensors.torch.save_file(truth, _GOLDENS / f"{name}.safetensors")
    config = json.loads((folder / "config.json").read_text())
    description = {
        "weights_sha256": pin["sha256"]["model.safetensors"],
        "layers": config["num_hidden_layers"],
        "width": config["hidden_size"],
        "made_with": {m.__name__: m.__version__ for m in (transformers, torch)},
    }
    _write_json(f"{name}.json", description)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help="by default, all of ESM-2")
    chosen = parser.parse_args().models
    pins = json.loads((DATA / "models.json").read_text())
    names = chosen or [name for name in pins if pins[name]["family"] == "esm"]
    probes = make_probes()
    inputs = probes | {"quality": make_quality_probe()}
    _write_json(
        "probes.json",
        {name: {"texts": p.texts, "answers": p.answers} for name, p in inputs.items()},
    )
    _write_tokenizer_golden(download(pins[names[0]]))
    for name in names:
        print(f"making {name}", file=sys.stderr)
        _write_golden(name, pins[name], probes)


if __name__ == "__main__":
    main()
