"""Uses transformers to write a small checkpoint of each class, in each format."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers

_Writer = Callable[[Any, Path], None]


def _safetensors(model: Any, folder: Path) -> None:
    model.save_pretrained(folder)


def _sharded_safetensors(model: Any, folder: Path) -> None:
    model.save_pretrained(folder, max_shard_size="20KB")


def _pickle(model: Any, folder: Path, *, zipped: bool = True) -> None:
    # transformers 5 writes no pickles. This is what its earlier versions did.
    model.config.architectures = [type(model).__name__]
    model.config.save_pretrained(folder)
    path = folder / "pytorch_model.bin"
    torch.save(model.state_dict(), path, _use_new_zipfile_serialization=zipped)


def _legacy_pickle(model: Any, folder: Path) -> None:
    _pickle(model, folder, zipped=False)


def _sharded_pickle(model: Any, folder: Path) -> None:
    model.config.architectures = [type(model).__name__]
    model.config.save_pretrained(folder)
    tensors = model.state_dict()
    shards = {
        name: f"pytorch_model-0000{1 + 2 * i // len(tensors)}-of-00002.bin"
        for i, name in enumerate(tensors)
    }
    for shard in set(shards.values()):
        # Converted checkpoints often keep a matrix as the view of its transpose.
        part = {
            name: tensor.t().contiguous().t()
            for name, tensor in tensors.items()
            if shards[name] == shard
        }
        torch.save(part, folder / shard)
    index = {"metadata": {}, "weight_map": shards}
    (folder / "pytorch_model.bin.index.json").write_text(json.dumps(index, indent=1))


@dataclasses.dataclass(frozen=True)
class SmallModel:
    """A class of transformers, its configuration, and how it is stored."""

    architecture: str
    config: dict[str, Any]
    writer: _Writer = _safetensors
    dtype: torch.dtype = torch.float32

    def write(self, folder: Path) -> None:
        """Writes the model with seeded weights, none of which is exactly 0 or 1."""
        torch.manual_seed(1)
        model_class = getattr(transformers, self.architecture)
        model = model_class(model_class.config_class(**self.config))
        if self.config.get("tie_word_embeddings") is False:
            model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.clone())
        with torch.no_grad():
            for name, tensor in model.named_parameters():
                if not tensor.requires_grad:
                    continue  # Marian's sinusoids.
                if tensor.dim() == 1:
                    tensor.normal_(1 if name.endswith("weight") else 0, 0.2)
                else:
                    tensor.normal_(0, tensor.shape[1] ** -0.5)
                tensor.data = tensor.data.to(self.dtype)
            if hasattr(model, "final_logits_bias"):
                model.final_logits_bias.normal_(0, 0.2)
        self.writer(model, folder)
        (folder / "generation_config.json").unlink(missing_ok=True)


_ESM = {
    "vocab_size": 33,
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 20,
    "max_position_embeddings": 66,
    "layer_norm_eps": 1e-5,
    "pad_token_id": 1,
    "mask_token_id": 32,
}
_ESM2 = _ESM | {"position_embedding_type": "rotary", "token_dropout": True}
# Neither the heads nor the inner width fill a whole strip of the CPU kernels.
_ESMC = {
    "hidden_size": 24,
    "num_hidden_layers": 3,
    "num_attention_heads": 2,
    "intermediate_size": 20,
}
_T5 = {
    "vocab_size": 40,
    "d_model": 16,
    "d_kv": 4,
    "num_heads": 3,
    "d_ff": 20,
    "num_layers": 2,
    "num_decoder_layers": 3,
    "relative_attention_num_buckets": 16,
    "relative_attention_max_distance": 40,
    "decoder_start_token_id": 0,
}
_BART = {
    "vocab_size": 40,
    "d_model": 16,
    "encoder_layers": 2,
    "decoder_layers": 2,
    "encoder_attention_heads": 2,
    "decoder_attention_heads": 4,
    "encoder_ffn_dim": 20,
    "decoder_ffn_dim": 12,
    "max_position_embeddings": 64,
}
_MARIAN = _BART | {
    "pad_token_id": 39,
    "decoder_start_token_id": 39,
    "scale_embedding": True,
    "activation_function": "swish",
}

SMALL_MODELS = {
    "esm1b": SmallModel(
        "EsmForMaskedLM",
        _ESM | {"emb_layer_norm_before": True, "token_dropout": True},
        _sharded_pickle,
    ),
    "esm1v": SmallModel("EsmForMaskedLM", _ESM, _pickle, torch.float16),
    "esm-sequence-classifier": SmallModel(
        "EsmForSequenceClassification", _ESM2 | {"num_labels": 12}, dtype=torch.bfloat16
    ),
    "esm-token-classifier": SmallModel(
        "EsmForTokenClassification", _ESM2 | {"num_labels": 9, "num_hidden_layers": 11}
    ),
    "esmc": SmallModel("EsmcForMaskedLM", _ESMC),
    "esmc-sequence-classifier": SmallModel(
        "EsmcForSequenceClassification",
        _ESMC | {"num_labels": 12, "attention_bias": True, "mlp_bias": True},
        dtype=torch.bfloat16,
    ),
    "esmc-token-classifier": SmallModel(
        "EsmcForTokenClassification",
        _ESMC
        | {
            "num_labels": 9,
            "num_attention_heads": 3,
            "rope_parameters": {"rope_type": "default", "rope_theta": 500.0},
        },
        dtype=torch.float16,
    ),
    "t5": SmallModel("T5ForConditionalGeneration", _T5, _sharded_safetensors),
    "t5-v1.1": SmallModel(
        "T5ForConditionalGeneration",
        _T5 | {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False},
    ),
    "bart": SmallModel("BartForConditionalGeneration", _BART),
    "bart-classifier": SmallModel(
        "BartForSequenceClassification", _BART | {"num_labels": 12}, _legacy_pickle
    ),
    "mbart": SmallModel(
        "MBartForConditionalGeneration",
        _BART | {"scale_embedding": True, "activation_function": "relu"},
        dtype=torch.float16,
    ),
    "marian": SmallModel("MarianMTModel", _MARIAN),
    "marian-two-vocabularies": SmallModel(
        "MarianMTModel",
        _MARIAN | {"share_encoder_decoder_embeddings": False, "decoder_vocab_size": 50},
    ),
}
