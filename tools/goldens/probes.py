"""The inputs of the goldens: groups of sequences, the same for every model."""

from __future__ import annotations

import dataclasses
import random
import re
from collections.abc import Collection
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "data"
CORPUS = DATA / "corpus"
RESIDUES = "LAGVSERTIDPKQNFYMHWC"
VOCABULARY = [
    *("<cls>", "<pad>", "<eos>", "<unk>"),
    *RESIDUES,
    *"XBUZO.-",
    *("<null_1>", "<mask>"),
]

# With this many masks, the standard error of an accuracy is under one percentage point.
_QUALITY_MASKS = 3000


@dataclasses.dataclass(frozen=True)
class Probe:
    """Sequences that are judged together, and what is kept of their outputs."""

    texts: list[str]
    outputs: tuple[str, ...] = ("hidden", "logits")
    whole: bool = False  # Keeps every element, not projections.
    answers: str = ""  # The residues under the masks, in order.


def read_fasta(text: str) -> list[tuple[str, str]]:
    """Returns each record's id and sequence."""
    records = (record.splitlines() for record in ("\n" + text).split("\n>")[1:])
    return [(lines[0].split()[0], "".join(lines[1:])) for lines in records]


def tokenize(text: str) -> list[int]:
    """Returns the ids of a text that holds nothing but tokens, with cls and eos."""
    return [0, *map(VOCABULARY.index, re.findall("<.*?>|.", text)), 2]


def _masked(text: str, positions: Collection[int]) -> str:
    return "".join("<mask>" if i in positions else c for i, c in enumerate(text))


def _task(questions: list[tuple[str, list[int]]]) -> Probe:
    return Probe(
        texts=[_masked(text, positions) for text, positions in questions],
        outputs=("masked",),
        whole=True,
        answers="".join(text[i] for text, positions in questions for i in positions),
    )


def _lengths() -> dict[int, list[int]]:
    """Returns residue counts, by the count that names their group."""
    groups = {1: [1, 2, 3, 4, 5]}
    # A sequence has two more tokens than residues. Both counts must cross the boundary.
    groups |= {n: list(range(n - 3, n + 2)) for n in (16, 32, 48, 64, 96, 128)}
    groups |= {n: list(range(n - 3, n)) for n in (192, 256)}
    return groups | {n: [n] for n in (1022, 1023, 2100)}


def make_probes() -> dict[str, Probe]:
    """Returns every probe by name."""
    rng = random.Random(0)
    unused = [text for _, text in read_fasta((CORPUS / "mixed.fasta").read_text())]
    [(_, long)] = read_fasta((CORPUS / "long.fasta").read_text())

    def protein(residues: int) -> str:
        unused.sort(key=lambda text: abs(len(text) - residues))
        return unused.pop(0)

    def some(text: str, share: float) -> list[int]:
        return sorted(rng.sample(range(len(text)), max(1, round(share * len(text)))))

    def with_masks(residues: int, share: float) -> str:
        text = protein(residues)
        return _masked(text, some(text, share))

    def fragment(residues: int) -> str:
        start = rng.randrange(len(long) - residues)
        return long[start : start + residues]

    shuffled = rng.sample(VOCABULARY, len(VOCABULARY))
    scanned = protein(36)
    probes = {
        "proteins": Probe(
            [with_masks(n, 0.02) for n in (70, 250, 400)],
            outputs=("hidden", "logits", "mean", "layers"),
        ),
        "short": Probe(["MKT", "KA<mask>ISQ", fragment(10)], whole=True),
        "vocabulary": Probe(["".join(VOCABULARY), "".join(shuffled)]),
        "mask-none": Probe([protein(50), protein(90)]),
        "mask-one": Probe(["KA<mask>IS", with_masks(200, 0)]),
        "mask-many": Probe([with_masks(100, 0.15), with_masks(60, 0.5), "<mask>" * 9]),
        "accuracy": _task([(t, some(t, 0.15)) for t in map(protein, [150, 200, 250])]),
        "scan": _task([(scanned, [i]) for i in range(len(scanned))]),
    }
    for name, counts in _lengths().items():
        probes[f"length-{name}"] = Probe([fragment(count) for count in counts])
    return probes


def make_quality_probe() -> Probe:
    """Returns whole proteins, masked as in training, with enough masks in all."""
    rng = random.Random(1)
    questions: list[tuple[str, list[int]]] = []
    for _, text in read_fasta((CORPUS / "mixed.fasta").read_text()):
        if sum(len(positions) for _, positions in questions) >= _QUALITY_MASKS:
            break
        if 50 <= len(text) <= 512:
            positions = rng.sample(range(len(text)), round(0.15 * len(text)))
            questions.append((text, sorted(positions)))
    return _task(questions)
