"""A loaded model, and its tasks."""

from __future__ import annotations

import operator
import os
import sys
from collections.abc import Iterable
from typing import Any, Literal, SupportsIndex, TypeAlias, overload

import numpy as np
import numpy.typing as npt

from esmark import _library
from esmark._library import Floats

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
"""The columns of `Model.probabilities`."""

_Doubles: TypeAlias = npt.NDArray[np.float64]
_Layers = int | Iterable[int] | Literal["all", "last"]
_Long = Literal["whole", "window", "truncate"]
_Method = Literal["masked-marginals", "wild-type-marginals", "pseudo-likelihood"]


def _strings(name: str, texts: Iterable[str]) -> list[str]:
    # Iterating over these would silently go wrong: a string's letters and a dict's keys
    # would be read as peptides, and a set has no order.
    if isinstance(texts, (str, bytes, dict, set, frozenset)):
        raise TypeError(
            f"{name} must be a list of strings, not a {type(texts).__name__}"
        )
    strings = list(texts)
    for index, text in enumerate(strings):
        if not isinstance(text, str):
            raise TypeError(f"{name}[{index}] is a {type(text).__name__}, not a string")
    return strings


def _one(name: str, text: str) -> list[str]:
    if not isinstance(text, str):
        raise TypeError(f"{name} must be one string, not a {type(text).__name__}")
    return [text]


def _integer(name: str, value: SupportsIndex) -> int:
    number = operator.index(value)
    if abs(number) > 10_000_000:
        raise ValueError(f"{name} is out of range: {number}")
    return number


class Model:
    """An ESM model. Make one with `load`.

    Sequences are read as the command line reads them: letter case, white space and a
    final `*` are ignored, and `<mask>` is one residue. Any other character that is not
    a residue raises ValueError. Results are in the order of the input.

    Several threads may use a model at once. A forked process, such as a worker of a
    DataLoader, shares the weights. Unpickling a model loads it again.

    Attributes:
        layers: The number of transformer layers.
        width: The size of an embedding.
        labels: The columns of `predict`. Empty for a model without a classifier.
    """

    def __init__(self, options: dict[str, Any], progress: bool) -> None:
        """Loads a model. Call `load` instead."""
        request = options | {"python": sys.executable}
        reply = _library.ask(None, request, progress=False)
        self._options, self._progress = options, progress
        self._engine = reply.engine
        self._labels_residues: bool = reply.fields["labels_residues"]
        self.layers: int = reply.fields["layers"]
        self.width: int = reply.fields["width"]
        self.labels: tuple[str, ...] = tuple(reply.fields["labels"])

    def __reduce__(self) -> tuple[type[Model], tuple[dict[str, Any], bool]]:
        return Model, (self._options, self._progress)

    def __repr__(self) -> str:
        return "<esmark.Model {model}, {precision} on {device}>".format(**self._options)

    @overload
    def embed(
        self,
        sequences: Iterable[str],
        *,
        pool: Literal["mean", "cls", "max"] = ...,
        layers: _Layers = ...,
        long: _Long = ...,
    ) -> Floats: ...

    @overload
    def embed(
        self,
        sequences: Iterable[str],
        *,
        pool: Literal["none"],
        layers: _Layers = ...,
        long: _Long = ...,
    ) -> list[Floats]: ...

    def embed(
        self,
        sequences: Iterable[str],
        *,
        pool: str = "mean",
        layers: _Layers = -1,
        long: _Long = "whole",
    ) -> Floats | list[Floats]:
        """Returns a vector for each sequence, as [sequences, width].

        Args:
            sequences: Proteins.
            pool: How the residues' vectors are pooled into one. With "none", the result
                is a list that has an array [residues, width] for each sequence.
            layers: 0 is the embedding, and -1 the last layer. A list of layers, or
                "all", adds an axis, as in [sequences, layers, width].
            long: How to treat a protein that is longer than the model was trained on:
                run it whole, run it in overlapping windows, or truncate it.
        """
        chosen: Any = layers
        if isinstance(layers, str):
            if layers not in ("all", "last"):
                raise ValueError(f'layers is {layers!r}; use numbers, "all" or "last"')
            chosen = range(self.layers + 1) if layers == "all" else -1
        listed = list(chosen) if isinstance(chosen, Iterable) else [chosen]
        axis = [len(listed)] if isinstance(chosen, Iterable) else []
        numbers = [_integer("a layer", layer) for layer in listed]
        reply = self._ask(
            "embed",
            _strings("sequences", sequences),
            pool=pool,
            layers=numbers,
            long=long,
        )
        if pool == "none":
            return [rows.reshape(*axis, -1, self.width) for rows in reply.arrays()]
        return reply.values.reshape(-1, *axis, self.width)

    def score(
        self,
        wild_type: str,
        variants: Iterable[str],
        *,
        method: _Method = "masked-marginals",
        offset: int = 1,
    ) -> _Doubles:
        """Returns a score for each variant, as [variants].

        A positive score means that the model prefers the variant to the wild type.

        Args:
            wild_type: A protein.
            variants: Such as "A24G", "A24G:L30P", "p.Ala24Gly", "WT", or a sequence.
                A stop or a frameshift after "p." gets NaN, with a warning.
            method: Only "pseudo-likelihood" scores insertions and deletions. It is a
                sum over residues, so it favours shorter sequences.
            offset: The number of the wild type's first residue.
        """
        reply = self._ask(
            "score",
            _one("wild_type", wild_type),
            variants=_strings("variants", variants),
            method=method,
            offset=_integer("offset", offset),
        )
        scores = np.array(reply.fields["numbers"], np.float64)
        scores[reply.fields["unscored"]] = np.nan
        return scores

    def likelihood(
        self, sequences: Iterable[str], *, single_pass: bool = False
    ) -> _Doubles:
        """Returns the pseudo-log-likelihood of each sequence, as [sequences].

        This is the sum of log p(residue), with each residue masked in turn.
        To rank sequences of different lengths, divide by the length.

        Args:
            sequences: Proteins.
            single_pass: Whether to run one pass without masking. That is far quicker,
                but the model sees the residues that it scores.
        """
        reply = self._ask(
            "likelihood",
            _strings("sequences", sequences),
            single_pass=bool(single_pass),
        )
        return np.array(reply.fields["numbers"], np.float64)

    def probabilities(self, sequence: str, *, single_pass: bool = False) -> Floats:
        """Returns [sites, 20]: the probability of each of `AMINO_ACIDS` at each site.

        Args:
            sequence: A protein. The sites are its `<mask>` positions, or all its
                residues if it has no mask.
            single_pass: As for `likelihood`.
        """
        reply = self._ask(
            "sites", _one("sequence", sequence), single_pass=bool(single_pass)
        )
        columns = [reply.fields["residues"].index(letter) for letter in AMINO_ACIDS]
        return reply.arrays()[0][:, columns]

    def contacts(self, sequence: str) -> Floats:
        """Returns [residues, residues]: each pair's probability of being within 8 Å."""
        return self._ask("contacts", _one("sequence", sequence)).arrays()[0]

    def predict(self, sequences: Iterable[str]) -> Floats | list[Floats]:
        """Returns [sequences, labels]: probabilities, or a regressor's outputs.

        A token classifier gives a list, with [residues, labels] for each sequence.
        """
        reply = self._ask("predict", _strings("sequences", sequences))
        if self._labels_residues:
            return reply.arrays()
        return reply.values.reshape(-1, len(self.labels))

    def _ask(self, task: str, sequences: list[str], **options: Any) -> _library.Reply:
        request = {"task": task, "sequences": sequences, **options}
        return _library.ask(self._engine, request, progress=self._progress)


def load(
    model: str | os.PathLike[str] = "esm2-8m",
    *,
    precision: str = "fp32",
    device: str = "cpu",
    threads: int | None = None,
    adapter: str | os.PathLike[str] | None = None,
    backend: Literal["fast", "reference"] = "fast",
    progress: bool = True,
) -> Model:
    """Loads a model, and downloads it first if need be.

    Args:
        model: A name such as "esm2-650m", a hub id, or the folder of a model or of a
            LoRA adapter.
        precision: "fp32", "tf32", "fp16", "bf16", "int8" or "fp8". Lower is faster and
            less exact.
        device: Such as "cuda:0". Any device but the CPU needs torch to be installed.
        threads: The number of threads for each running call. The default is one for
            each usable core, but no more than OMP_NUM_THREADS.
        adapter: The folder of a PEFT LoRA adapter to merge into the model.
        backend: "reference" runs plain operators of torch instead of esmark's kernels.
        progress: Whether long calls show their progress on standard error.

    Raises:
        ValueError: The model or an option is bad.
        RuntimeError: The weights, the device or torch is unavailable.
    """
    options = {
        "model": os.fspath(model),
        "precision": precision.lower(),
        "device": str(device),
        "threads": 0 if threads is None else _integer("threads", threads),
        "adapter": "" if adapter is None else os.fspath(adapter),
        "backend": backend,
    }
    return Model(options, progress)
