"""Rounds fp32 tensors as each number format does. The results are fp32 again."""

from __future__ import annotations

from collections.abc import Callable

import torch

Rounding = Callable[[torch.Tensor], torch.Tensor]

_FP32_MANTISSA_BITS = 23
_LARGEST_E4M3 = 448


def exact(x: torch.Tensor) -> torch.Tensor:
    """Rounds nothing."""
    return x


def to_dtype(dtype: torch.dtype) -> Rounding:
    """Returns the rounding to one of PyTorch's floating-point types."""
    return lambda x: x.to(dtype).float()


def to_mantissa(bits: int, *, truncate: bool = False) -> Rounding:
    """Returns the rounding that keeps `bits` of the mantissa. TF32 keeps ten."""
    step = 1 << (_FP32_MANTISSA_BITS - bits)
    half = 0 if truncate else step // 2
    return lambda x: ((x.view(torch.int32) + half) & -step).view(torch.float32)


def _scale(x: torch.Tensor, largest: int, *, per_row: bool) -> torch.Tensor:
    magnitude = x.abs().amax(dim=-1, keepdim=True) if per_row else x.abs().amax()
    return magnitude.clamp(min=1e-30) / largest


def to_int8(*, per_row: bool) -> Rounding:
    """Returns symmetric quantization, with a scale for each row or for the tensor."""

    def quantize(x: torch.Tensor) -> torch.Tensor:
        scale = _scale(x, 127, per_row=per_row)
        return (x / scale).round_().mul_(scale)

    return quantize


def to_fp8(*, per_row: bool) -> Rounding:
    """Returns quantization to E4M3, with a scale for each row or for the tensor."""

    def quantize(x: torch.Tensor) -> torch.Tensor:
        scale = _scale(x, _LARGEST_E4M3, per_row=per_row)
        return (x / scale).to(torch.float8_e4m3fn).float().mul_(scale)

    return quantize
