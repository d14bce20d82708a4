"""Draws data/corpus from a UniProt FASTA file. Usage: make_corpus.py DB.fasta.gz"""

from __future__ import annotations

import gzip
import random
import sys
from collections.abc import Iterable
from pathlib import Path

from probes import CORPUS, RESIDUES, read_fasta

_COUNT = 256
_TRAINED_RESIDUES = 1022
_LONG_RESIDUES = range(4000, 4500)


def _write(path: Path, records: Iterable[tuple[str, str]]) -> None:
    path.write_text("".join(f">{name}\n{text}\n" for name, text in records), "ascii")


def main() -> None:
    with gzip.open(sys.argv[1], "rt", encoding="ascii") as source:
        entries = read_fasta(source.read())
    # One entry for each distinct sequence of standard residues.
    names = {text: name for name, text in entries if set(text) <= set(RESIDUES)}
    records = sorted((name, text) for text, name in names.items())
    random.Random(0).shuffle(records)

    mixed = [record for record in records if len(record[1]) <= _TRAINED_RESIDUES]
    long = [record for record in records if len(record[1]) in _LONG_RESIDUES]
    _write(CORPUS / "mixed.fasta", mixed[:_COUNT])
    _write(CORPUS / "long.fasta", long[:1])


if __name__ == "__main__":
    main()
