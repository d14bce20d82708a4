"""Sketches: a few numbers for each token that keep distances between outputs.

conformance/golden/sketch.h holds the same definition, and explains it.
"""

from __future__ import annotations

import torch

_PROJECTIONS = 8
_NORM_FLOOR = 0.1
_MASK = 2**64 - 1


def _splitmix64(index: int) -> int:
    z = ((index + 1) * 0x9E3779B97F4A7C15) & _MASK
    z = ((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
    z = ((z ^ (z >> 27)) * 0x94D049BB133111EB) & _MASK
    return z ^ (z >> 31)


def sketch(rows: torch.Tensor, *, whole: bool) -> torch.Tensor:
    """Returns each row's projections, or the row itself, followed by its norm."""
    rows = rows.double()
    norms = rows.norm(dim=-1, keepdim=True)
    if not whole:
        words = map(_splitmix64, range(rows.shape[-1]))
        bits = [[word >> k & 1 for k in range(_PROJECTIONS)] for word in words]
        rows = rows @ (2 * torch.tensor(bits).double() - 1) / _PROJECTIONS**0.5
    return torch.cat([rows, norms], dim=-1).to(torch.float32)


def token_errors(actual: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    """Returns the error of each row of a sketch, relative to that row's norm."""
    norms = truth[:, -1].double()
    # A mask's embedding is zero, and must not make every error infinite.
    floor = _NORM_FLOOR * float(norms.square().mean().sqrt())
    return _distances(actual, truth) / norms.clamp(min=floor)


def errors(actual: torch.Tensor, truth: torch.Tensor) -> dict[str, float]:
    """Returns the relative error of a sketch: over all rows, and of the worst."""
    return {
        "rms": float(_distances(actual, truth).norm() / truth[:, -1].double().norm()),
        "worst_token": float(token_errors(actual, truth).max()),
    }


def _distances(actual: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    difference = actual.double() - truth.double()
    return difference[:, :-1].norm(dim=-1).maximum(difference[:, -1].abs())
