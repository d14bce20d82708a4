"""Serves requests in the same way for every runtime."""

from __future__ import annotations

import platform
from collections.abc import Collection, Iterator, Sequence
from typing import Protocol

import safetensors.numpy
import torch

# isort: split
import esmark_batching
import esmark_checkpoint
import esmark_outputs
import esmark_protocol


class Runtime(Protocol):
    """The interface that each adapter implements for its inference runtime."""

    def __init__(self, settings: esmark_protocol.Settings, *, masked: bool) -> None:
        """Loads the model. Unless `masked`, no batch will have padding."""

    def describe(self) -> esmark_protocol.Message:
        """Returns its fields of the `load` reply, with `supports` and `software`."""

    def forward(
        self, batches: Sequence[esmark_batching.Batch], want: Collection[str]
    ) -> Iterator[esmark_outputs.Outputs]:
        """Yields the wanted outputs of each batch, in order."""


class Subject:
    """Checks, tokenizes and batches the input of a runtime, and writes its output."""

    def __init__(
        self, settings: esmark_protocol.Settings, runtime: type[Runtime]
    ) -> None:
        torch.set_num_threads(settings.threads)
        config = esmark_checkpoint.load_config(settings.model)
        self._vocabulary_size = config.vocab_size
        self._batcher = esmark_batching.Batcher(settings, config.pad_token_id)
        self._tokenizer = esmark_checkpoint.load_tokenizer(settings.model)
        self._runtime = runtime(settings, masked=self._batcher.may_pad)
        self._description = self._runtime.describe()
        self._outputs = {*esmark_outputs.REQUIRED, *self._description["supports"]}

    def describe(self) -> esmark_protocol.Message:
        """Returns the fields of the reply to `load`."""
        supports = list(self._description["supports"])
        if self._tokenizer is not None:
            supports.append("tokenize")
        software = {
            "python": platform.python_version(),
            **esmark_checkpoint.versions(),
            **self._description["software"],
        }
        return {**self._description, "supports": supports, "software": software}

    def run(self, request: esmark_protocol.Message) -> esmark_protocol.Message:
        """Writes the wanted tensors of every sequence to the request's file."""
        want, out = set(request["want"]), request["out"]
        if unknown := sorted(want - self._outputs):
            raise esmark_protocol.UnsupportedError(f"cannot give {', '.join(unknown)}")
        ids = self._encode(request["texts"]) if "texts" in request else request["ids"]
        self._check(ids)
        batches = self._batcher.cut(ids)
        tensors = {}
        for index, outputs in enumerate(self._runtime.forward(batches, want)):
            tensors.update(esmark_outputs.split(outputs, batches[index]))
        safetensors.numpy.save_file(tensors, out)
        return {}

    def tokenize(self, request: esmark_protocol.Message) -> esmark_protocol.Message:
        """Tokenizes the texts `passes` times, and returns their ids."""
        passes = request.get("passes", 1)
        if not isinstance(passes, int) or passes < 1:
            raise ValueError(f"passes is {passes!r}: it must be a positive integer")
        for _ in range(passes):
            ids = self._encode(request["texts"])
        return {"ids": ids, "passes": passes}

    def _encode(self, texts: Sequence[str]) -> list[list[int]]:
        if self._tokenizer is None:
            raise esmark_protocol.UnsupportedError("the model has no vocab.txt")
        if not isinstance(texts, list) or not all(isinstance(t, str) for t in texts):
            raise ValueError("texts must be a list of strings")
        if not texts:
            return []  # The tokenizer fails on an empty list.
        return list(self._tokenizer(texts, return_attention_mask=False)["input_ids"])

    def _check(self, sequences: Sequence[Sequence[int]]) -> None:
        """Rejects bad ids, which some runtimes accept and which can disable a GPU."""
        valid = frozenset(range(self._vocabulary_size))
        for index, sequence in enumerate(sequences):
            if not sequence:
                raise ValueError(f"sequence {index} is empty")
            if not valid.issuperset(sequence):
                raise ValueError(
                    f"sequence {index} has an id outside 0 to {len(valid) - 1}"
                )
