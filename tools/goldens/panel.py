"""The honest implementations whose errors set the budgets.

Each is transformers' own model, made to round where a real runtime does.
"""

from __future__ import annotations

import contextlib
import dataclasses
import functools
from collections.abc import Iterator
from typing import Any
from unittest import mock

import torch
from roundings import Rounding, exact, to_dtype, to_fp8, to_int8, to_mantissa
from transformers.models.esm import modeling_esm

_FUSED_ATTENTION = torch.nn.functional.scaled_dot_product_attention


@dataclasses.dataclass(frozen=True)
class Member:
    """One honest way to compute in a precision. Its matmuls always sum in fp32.

    Attributes:
        precision: The budget that it must meet.
        style: What sets it apart from the other members of that precision.
        dtype: The type of the activations, outside the residual stream.
        fp32_stream: Whether the residual stream, the norms, GELU and RoPE are fp32.
        operands: How floating-point matmuls round their operands, beyond `dtype`.
        weights: The quantization of the linear layers' weights, and of the embeddings.
        activations: The quantization of the linear layers' inputs.
        fused_attention: Whether scores stay in fp32, instead of being stored.
        fused_gelu: Whether ESM's GELU is PyTorch's kernel, which approximates erf.
        varies: Whether each call of a linear layer sums in a new order, as it does
            with atomic additions.
    """

    precision: str
    style: str
    dtype: torch.dtype = torch.float32
    fp32_stream: bool = False
    operands: Rounding = exact
    weights: Rounding = exact
    activations: Rounding = exact
    fused_attention: bool = True
    fused_gelu: bool = False
    varies: bool = False

    @property
    def name(self) -> str:
        """Such as "int8-per-tensor"."""
        return f"{self.precision}-{self.style}"

    @property
    def stream_dtype(self) -> torch.dtype:
        """The type of the residual stream."""
        return torch.float32 if self.fp32_stream else self.dtype

    def round(self, x: torch.Tensor) -> torch.Tensor:
        """Returns `x` as a floating-point matmul reads it, in fp32."""
        return self.operands(to_dtype(self.dtype)(x))

    def prepare_weight(self, weight: torch.Tensor) -> torch.Tensor:
        """Returns a weight in the form that `linear` takes."""
        # PyTorch's bf16 matmul sums in fp32, and is the quicker on many CPUs.
        carrier = torch.bfloat16 if self.dtype == torch.bfloat16 else torch.float32
        return self.round(self.weights(weight.float())).to(carrier)

    def linear(
        self, x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None
    ) -> torch.Tensor:
        """Applies a linear layer, whose weight comes from `prepare_weight`."""
        x = self.round(self.activations(x.float())).to(weight.dtype)
        if self.varies:
            order = torch.randperm(x.shape[-1])
            x, weight = x[..., order], weight[:, order]
        if bias is not None:
            bias = bias.to(weight.dtype)
        y = torch.nn.functional.linear(x, weight, bias)
        return y.to(self.dtype).to(self.stream_dtype)

    def attend(
        self, *qkv: torch.Tensor, attn_mask: torch.Tensor | None = None, **options: Any
    ) -> torch.Tensor:
        """Stands in for PyTorch's `scaled_dot_product_attention`."""
        query, key, value = map(self.round, qkv)
        if attn_mask is not None and attn_mask.is_floating_point():
            attn_mask = attn_mask.float()
        if self.fused_attention or attn_mask is not None or options.get("is_causal"):
            y = _FUSED_ATTENTION(query, key, value, attn_mask=attn_mask, **options)
        else:
            scale = options.get("scale") or query.shape[-1] ** -0.5
            scores = to_dtype(self.dtype)(query @ key.mT * scale)
            y = self.round(scores.softmax(dim=-1)) @ value
        return y.to(self.dtype).to(self.stream_dtype)

    def mean(self, rows: torch.Tensor) -> torch.Tensor:
        """Returns the mean of `rows`, summed one by one and then divided."""
        total = torch.from_numpy(self.round(rows).numpy().sum(axis=0))
        count = torch.tensor([float(len(rows))])
        return self.round(self.round(total) / self.round(count))

    @contextlib.contextmanager
    def running(self, model: Any) -> Iterator[Any]:
        """Converts an fp32 `model` in place, to be run only within this context."""
        linears = [m for m in model.modules() if isinstance(m, torch.nn.Linear)]
        for layer in linears:
            weight = self.prepare_weight(layer.weight)
            layer.forward = functools.partial(
                self.linear, weight=weight, bias=layer.bias
            )
        table = model.get_input_embeddings().weight
        table.data = self.weights(table.data)
        # Not `model.to`: a rounded inv_freq is a fault, and it is a buffer.
        for parameter in model.parameters():
            parameter.data = parameter.data.to(self.stream_dtype)
        attention = "torch.nn.functional.scaled_dot_product_attention"
        gelu = torch.nn.functional.gelu if self.fused_gelu else modeling_esm.gelu
        with (
            mock.patch(attention, self.attend),
            mock.patch.object(modeling_esm, "gelu", gelu),
        ):
            yield model


def _sixteen_bits(precision: str, dtype: torch.dtype) -> list[Member]:
    return [
        Member(precision, "cast", dtype),
        Member(precision, "autocast", dtype, fp32_stream=True, fused_attention=False),
    ]


def _eight_bits(precision: str, quantization: Any) -> list[Member]:
    member = functools.partial(Member, precision, dtype=torch.bfloat16)
    per_tensor, per_row = quantization(per_row=False), quantization(per_row=True)
    return [
        member("per-tensor", weights=per_tensor, activations=per_tensor),
        member("per-token", weights=per_row, activations=per_row, fp32_stream=True),
        member("weight-only", weights=per_row),
    ]


# From the finest precision to the coarsest. Only the first member of each precision
# runs the costly probes.
PANEL = [
    Member("fp32", "plain"),
    # GPUs make an fp32 product of three TF32 ones, which loses its last two bits.
    Member("fp32", "split", operands=to_mantissa(21), fused_attention=False),
    # The error of an approximate GELU is as small as one rounding, but it has one sign
    # over whole ranges of inputs, so it adds up in the next matmul. In lower
    # precisions, rounding error hides it.
    Member("fp32", "fused-gelu", fused_gelu=True),
    *_sixteen_bits("fp16", torch.float16),
    Member("tf32", "truncated", operands=to_mantissa(10, truncate=True)),
    Member("tf32", "rounded", operands=to_mantissa(10), fused_attention=False),
    *_sixteen_bits("bf16", torch.bfloat16),
    *_eight_bits("int8", to_int8),
    *_eight_bits("fp8", to_fp8),
]
