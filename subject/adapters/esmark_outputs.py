"""The tensors that a `run` request can ask for."""

from __future__ import annotations

from collections.abc import Callable, Collection

import numpy as np

# isort: split
import esmark_batching

REQUIRED = ("logits", "hidden", "mean")

# One batch's tensors by name, in fp32. The first axis is the sequence. In every tensor
# except `mean`, the second-to-last axis is the token, padding included.
Outputs = dict[str, np.ndarray]


def from_encoder(
    encoded: np.ndarray,
    batch: esmark_batching.Batch,
    want: Collection[str],
    head: Callable[[np.ndarray], np.ndarray],
) -> Outputs:
    """Returns the wanted outputs, derived from the encoder's output.

    `encoded` holds every layer's hidden state if "layers" is wanted, and otherwise
    only the last one.
    """
    outputs = {"layers": encoded} if "layers" in want else {}
    hidden = encoded[:, -1] if "layers" in want else encoded
    if "hidden" in want:
        outputs["hidden"] = hidden
    if "logits" in want:
        outputs["logits"] = head(hidden)
    if "mean" in want:
        # Sum in fp64. NumPy adds rows one by one, which in fp32 would add rounding
        # error on top of the runtime's own.
        means = [
            hidden[row, 1 : length - 1].sum(0, dtype=np.float64) / max(length - 2, 1)
            for row, length in enumerate(batch.lengths)
        ]
        outputs["mean"] = np.array(means, dtype=np.float32)
    return outputs


def split(outputs: Outputs, batch: esmark_batching.Batch) -> dict[str, np.ndarray]:
    """Returns each sequence's tensors, unpadded, under their names in the file."""
    tensors = {}
    for name, rows in outputs.items():
        for row, length in enumerate(batch.lengths):
            unpadded = rows[row] if name == "mean" else rows[row, ..., :length, :]
            tensors[f"{name}.{batch.indices[row]}"] = np.ascontiguousarray(unpadded)
    return tensors
