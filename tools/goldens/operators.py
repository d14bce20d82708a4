"""The errors of a panel member's operators, as the cases operator/* measure them."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import torch
from panel import Member
from probes import CORPUS, read_fasta, tokenize
from sketch import errors, sketch
from torch.nn import functional
from transformers.models.esm import modeling_esm

_RESIDUES = 131
_ROTARY_RESIDUES = 1500

_Operator = Callable[..., torch.Tensor]


def _rotate(x: torch.Tensor, inv_freq: torch.Tensor) -> torch.Tensor:
    """Applies RoPE to [heads, tokens, size], with angles in the type of `inv_freq`."""
    angles = torch.arange(x.shape[1])[:, None] * inv_freq.repeat(2)
    cos, sin = angles.cos().to(x.dtype), angles.sin().to(x.dtype)
    return x * cos + modeling_esm.rotate_half(x) * sin


def _normalize(x: torch.Tensor, *weight_and_bias: torch.Tensor) -> torch.Tensor:
    return functional.layer_norm(x, x.shape[-1:], *weight_and_bias, eps=1e-5)


def _first_layer_inputs(model: Any) -> dict[str, list[torch.Tensor]]:
    """Returns the inputs of each case, as conformance/cases/operators.cc makes them."""
    [(_, protein)] = read_fasta((CORPUS / "long.fasta").read_text())
    layer = model.esm.encoder.layer[0]
    attention = layer.attention.self
    inv_freq = model.esm.rotary_embeddings.inv_freq

    def embed(residues: int) -> torch.Tensor:
        ids = torch.tensor([tokenize(protein[:residues])])
        return model.esm.embeddings(input_ids=ids)[0]

    def heads(projection: Any, x: torch.Tensor) -> torch.Tensor:
        y = projection(layer.attention.LayerNorm(x))
        return y.unflatten(1, (attention.num_attention_heads, -1)).transpose(0, 1)

    x = embed(_RESIDUES)
    query = _rotate(heads(attention.query, x), inv_freq)
    query *= query.shape[-1] ** -0.5
    qkv = [query, _rotate(heads(attention.key, x), inv_freq), heads(attention.value, x)]
    context = functional.scaled_dot_product_attention(*qkv, scale=1)
    x = x + layer.attention.output.dense(context.transpose(0, 1).flatten(1))
    inner = layer.intermediate.dense(layer.LayerNorm(x))
    norm = [layer.LayerNorm.weight, layer.LayerNorm.bias]
    down = layer.output.dense
    return {
        "linear": [functional.gelu(inner), down.weight, down.bias],
        "layer-norm": [x, *norm],
        "layer-norm-epsilon": [x / 256, *norm],
        "gelu": [inner],
        "gelu-tail": [-2 - inner.abs() % 2],
        "rotary": [heads(attention.key, embed(_ROTARY_RESIDUES))],
        "attention": qkv,
    }


def _as_rows(y: torch.Tensor) -> torch.Tensor:
    return sketch(y.transpose(0, 1).flatten(1) if y.dim() == 3 else y, whole=False)


def operator_errors(model: Any, member: Member) -> dict[str, float]:
    """Returns errors by names such as "gelu/rms". `model` is in plain fp32."""
    inv_freq = model.esm.rotary_embeddings.inv_freq

    def linear(x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor) -> Any:
        return member.linear(x, member.prepare_weight(weight), bias)

    # transformers computes GELU in several steps and rounds each. PyTorch's own GELU
    # has one step, but approximates erf. The members that fuse attention use the first.
    gelu = modeling_esm.gelu if member.fused_attention else functional.gelu

    # For each case, the member's operator and the exact one.
    operators: dict[str, tuple[_Operator, _Operator]] = {
        "linear": (linear, functional.linear),
        "layer-norm": (_normalize, _normalize),
        "layer-norm-epsilon": (_normalize, _normalize),
        "gelu": (gelu, functional.gelu),
        "gelu-tail": (gelu, functional.gelu),
        "rotary": (
            functools.partial(_rotate, inv_freq=inv_freq),
            functools.partial(_rotate, inv_freq=inv_freq.double()),
        ),
        "attention": (
            functools.partial(member.attend, scale=1),
            functools.partial(functional.scaled_dot_product_attention, scale=1),
        ),
    }
    found = {}
    for name, inputs in _first_layer_inputs(model).items():
        honest, exact = operators[name]
        stored = [each.to(member.dtype) for each in inputs]
        # The output is the next matmul's operand, so it is rounded like one.
        actual = member.round(honest(*(x.to(member.stream_dtype) for x in stored)))
        truth = exact(*(x.double() for x in stored))
        for metric, value in errors(_as_rows(actual), _as_rows(truth)).items():
            found[f"{name}/{metric}"] = value
    return found
