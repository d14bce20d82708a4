"""Loads a model folder with transformers."""

from __future__ import annotations

import json
from pathlib import Path

import torch
import transformers

# isort: split
import esmark_protocol


def load_config(folder: Path) -> transformers.EsmConfig:
    """Returns the folder's configuration, and refuses other model families."""
    fields = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    family = fields.get("model_type")
    if family != "esm":
        raise esmark_protocol.UnsupportedError(f"model type {family!r} is not esm")
    return transformers.EsmConfig.from_pretrained(folder, local_files_only=True)


def load_model(folder: Path) -> transformers.PreTrainedModel:
    """Returns the folder's model in fp32, on the CPU, ready for inference."""
    saved_as = (load_config(folder).architectures or [""])[0]
    kind = transformers.EsmForMaskedLM
    if saved_as.endswith("ForSequenceClassification"):
        kind = transformers.EsmForSequenceClassification
    elif saved_as.endswith("ForTokenClassification"):
        kind = transformers.EsmForTokenClassification
    model, report = kind.from_pretrained(
        folder,
        dtype=torch.float32,
        local_files_only=True,
        use_safetensors=True,
        output_loading_info=True,
    )
    # transformers fills absent weights at random, and only warns.
    missing = sorted(
        name
        for name in report["missing_keys"]
        if "contact_head" not in name and not name.endswith("inv_freq")
    )
    if missing:
        raise ValueError(f"{folder} lacks tensors, such as {missing[0]}")
    return model.eval().requires_grad_(False)


def head_of(model: transformers.PreTrainedModel) -> torch.nn.Module:
    """Returns what maps [batch, tokens, width] to [batch, rows, logits]."""
    if isinstance(model, transformers.EsmForSequenceClassification):
        one_row = torch.nn.Unflatten(1, (1, model.config.num_labels))
        return torch.nn.Sequential(model.classifier, one_row).eval()
    return model.lm_head if hasattr(model, "lm_head") else model.classifier


def load_tokenizer(folder: Path) -> transformers.EsmTokenizer | None:
    """Returns the folder's tokenizer, or None if it has no vocabulary."""
    if not (folder / "vocab.txt").is_file():
        return None
    return transformers.EsmTokenizer.from_pretrained(folder, local_files_only=True)


def versions() -> dict[str, str]:
    """Returns the versions of the packages that load a model."""
    return {"torch": str(torch.__version__), "transformers": transformers.__version__}
