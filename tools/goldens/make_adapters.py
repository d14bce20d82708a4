"""Writes data/adapters: a tiny ESM-2, PEFT adapters of it, and what peft makes of each.

It needs peft 0.22 beside the packages of the other golden makers.
"""

from __future__ import annotations

import json
import shutil
from typing import Any

import peft
import safetensors.torch
import torch
import transformers
from probes import DATA, tokenize

_FOLDER = DATA / "adapters"
_PROTEIN = "MKTAYIAKQR<mask>ISFVKSH"

_MASKED_LM = transformers.EsmForMaskedLM

# The class of each adapter's model, and the fields of its LoraConfig.
_ADAPTERS: dict[str, tuple[Any, dict[str, Any]]] = {
    "plain": (_MASKED_LM, {}),
    "rslora": (
        _MASKED_LM,
        {
            "use_rslora": True,
            "lora_bias": True,
            "rank_pattern": {"value": 3},
            "alpha_pattern": {r"1\.attention.self.query": 1, "query": 9},
        },
    ),
    "dora": (_MASKED_LM, {"use_dora": True, "target_modules": ["key", "dense"]}),
    "embedding": (_MASKED_LM, {"target_modules": ["word_embeddings"], "bias": "all"}),
    "sequence": (transformers.EsmForSequenceClassification, {"task_type": "SEQ_CLS"}),
    "token": (transformers.EsmForTokenClassification, {"task_type": "TOKEN_CLS"}),
}


def _perturb(model: Any) -> None:
    """Stands in for training, which would leave no tensor at zero or one."""
    for parameter in model.parameters():
        if parameter.requires_grad:
            parameter += 0.2 * torch.randn_like(parameter)


def _save_base() -> None:
    config = transformers.EsmConfig(
        vocab_size=33,
        hidden_size=16,
        intermediate_size=24,
        num_hidden_layers=2,
        num_attention_heads=2,
        position_embedding_type="rotary",
        token_dropout=True,
        mask_token_id=32,
        pad_token_id=1,
    )
    model = _MASKED_LM(config)
    _perturb(model)
    model.save_pretrained(_FOLDER / "base")


def _save_adapter(name: str, kind: Any, fields: dict[str, Any]) -> torch.Tensor:
    """Returns the logits that the saved adapter gives, without being merged."""
    labels = {} if kind is _MASKED_LM else {"num_labels": 3}
    defaults = {"r": 2, "lora_alpha": 5, "target_modules": ["query", "value"]}
    model = peft.get_peft_model(
        kind.from_pretrained(_FOLDER / "base", **labels),
        peft.LoraConfig(**defaults | fields),
    )
    _perturb(model)
    model.save_pretrained(_FOLDER / name)
    (_FOLDER / name / "README.md").unlink()
    config = _FOLDER / name / "adapter_config.json"
    saved = json.loads(config.read_text()) | {"base_model_name_or_path": "../base"}
    config.write_text(json.dumps(saved) + "\n")
    model = peft.PeftModel.from_pretrained(
        kind.from_pretrained(_FOLDER / "base", **labels), _FOLDER / name
    )
    logits = model.eval()(torch.tensor([tokenize(_PROTEIN)])).logits
    return logits.reshape(-1, logits.shape[-1])


def main() -> None:
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    shutil.rmtree(_FOLDER, ignore_errors=True)
    _save_base()
    logits = {name: _save_adapter(name, *spec) for name, spec in _ADAPTERS.items()}
    safetensors.torch.save_file(logits, _FOLDER / "logits.safetensors")


if __name__ == "__main__":
    main()
