"""Loads a model folder with transformers."""

from __future__ import annotations

import json
from pathlib import Path

import torch
import transformers

# isort: split
import esmark_protocol


def load_config(folder: Path) -> transformers.PretrainedConfig:
    """Returns the folder's configuration, and refuses other model families."""
    fields = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    family = fields.get("model_type")
    if family not in ("esm", "esmc") or family not in transformers.CONFIG_MAPPING:
        raise esmark_protocol.UnsupportedError(
            f"this adapter cannot run model type {family!r} "
            f"with transformers {transformers.__version__}"
        )
    # Without this field, transformers would default to its largest model's sizes.
    if "hidden_size" not in fields:
        raise esmark_protocol.UnsupportedError(
            f"{folder} is not in the layout of transformers"
        )
    return transformers.AutoConfig.from_pretrained(folder, local_files_only=True)


def load_model(folder: Path) -> transformers.PreTrainedModel:
    """Returns the folder's model in fp32, on the CPU, ready for inference."""
    config = load_config(folder)
    saved_as = (config.architectures or [""])[0]
    kinds = transformers.MODEL_FOR_MASKED_LM_MAPPING
    if saved_as.endswith("ForSequenceClassification"):
        kinds = transformers.MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING
    elif saved_as.endswith("ForTokenClassification"):
        kinds = transformers.MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING
    model, report = kinds[type(config)].from_pretrained(
        folder,
        dtype=torch.float32,
        local_files_only=True,
        use_safetensors=True,
        output_loading_info=True,
        ignore_mismatched_sizes=True,
    )
    # transformers fills missing and misshapen weights at random, and only warns.
    missing = sorted(
        name
        for name in report["missing_keys"]
        if "contact_head" not in name and not name.endswith("inv_freq")
    )
    if missing and any(key.endswith(missing[0]) for key in report["unexpected_keys"]):
        raise esmark_protocol.UnsupportedError(
            f"transformers cannot load {folder}, whose tensor names have a prefix"
        )
    if missing:
        raise esmark_protocol.BadInputError(
            f"{folder} lacks tensors, such as {missing[0]}"
        )
    if report["mismatched_keys"]:
        raise esmark_protocol.BadInputError(
            f"{folder} has tensors whose shapes contradict its config.json"
        )
    return model.eval().requires_grad_(False)


def head_of(model: transformers.PreTrainedModel) -> torch.nn.Module:
    """Returns the head, which maps [batch, tokens, hidden] to [batch, rows, logits]."""
    if type(model).__name__.endswith("ForSequenceClassification"):
        one_row = torch.nn.Unflatten(1, (1, model.config.num_labels))
        return torch.nn.Sequential(model.classifier, one_row).eval()
    names = ("lm_head", "classifier", "score")
    return next(getattr(model, name) for name in names if hasattr(model, name))


def layers_of(model: transformers.PreTrainedModel) -> torch.nn.ModuleList:
    """Returns the transformer layers of `model`."""
    body = model.base_model
    return body.encoder.layer if hasattr(body, "encoder") else body.layers


def load_tokenizer(folder: Path) -> transformers.EsmTokenizer | None:
    """Returns the folder's tokenizer, or None if it has no vocabulary."""
    if not (folder / "vocab.txt").is_file():
        return None
    return transformers.EsmTokenizer.from_pretrained(folder, local_files_only=True)


def versions() -> dict[str, str]:
    """Returns the versions of the packages that load a model."""
    return {"torch": str(torch.__version__), "transformers": transformers.__version__}
