"""Splits a request's sequences into padded batches."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

import numpy as np

# isort: split
import esmark_protocol

_DEFAULT_BATCH_TOKENS = 4096
# In "sorted" mode, a sequence joins a batch only if its length is at least this
# fraction of the batch's longest sequence.
_SORTED_FILL = 0.9


@dataclasses.dataclass(frozen=True)
class Batch:
    """Sequences padded on the right to one length.

    Attributes:
        indices: Each row's place in the request.
        lengths: Each row's length without padding.
        ids: [rows, tokens].
        mask: [rows, tokens], 0 at padding. It comes from the lengths, since the pad
            id is an ordinary token inside a sequence.
    """

    indices: Sequence[int]
    lengths: Sequence[int]
    ids: np.ndarray
    mask: np.ndarray

    @property
    def has_padding(self) -> bool:
        """Whether the rows differ in length."""
        return min(self.lengths) < max(self.lengths)


class Batcher:
    """Applies the `batching` and `batch_tokens` options."""

    def __init__(self, settings: esmark_protocol.Settings, pad_id: int) -> None:
        self._mode = settings.choice("batching", ("padded", "sorted", "single"))
        self._pad_id = pad_id
        budget = settings.options.get("batch_tokens", str(_DEFAULT_BATCH_TOKENS))
        if not budget.isdecimal():
            raise ValueError(f"option batch_tokens is {budget!r}: use a whole number")
        self._budget = int(budget)

    @property
    def may_pad(self) -> bool:
        """Whether a batch can need its mask."""
        return self._mode != "single"

    def cut(self, sequences: Sequence[Sequence[int]]) -> list[Batch]:
        """Returns batches that hold each sequence once."""
        lengths = [len(sequence) for sequence in sequences]
        order = list(range(len(sequences)))
        if self._mode != "padded":
            # Sort longest first, so that buffers grow only once and parallel streams
            # finish together.
            order.sort(key=lengths.__getitem__, reverse=True)
        groups: list[list[int]] = []
        longest = 0
        for index in order:
            if groups and self._fits(len(groups[-1]), longest, lengths[index]):
                groups[-1].append(index)
                longest = max(longest, lengths[index])
            else:
                groups.append([index])
                longest = lengths[index]
        return [self._pad(sequences, group) for group in groups]

    def _fits(self, rows: int, longest: int, length: int) -> bool:
        if self._mode == "single":
            return False
        if self._mode == "sorted" and length < _SORTED_FILL * longest:
            return False
        return (rows + 1) * max(longest, length) <= self._budget

    def _pad(self, sequences: Sequence[Sequence[int]], indices: list[int]) -> Batch:
        lengths = [len(sequences[index]) for index in indices]
        ids = np.full((len(indices), max(lengths)), self._pad_id, dtype=np.int64)
        mask = np.zeros_like(ids)
        for row, index in enumerate(indices):
            ids[row, : lengths[row]] = sequences[index]
            mask[row, : lengths[row]] = 1
        return Batch(indices, lengths, ids, mask)
