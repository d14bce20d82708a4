"""transformers issue 23870, without PyTorch: forked workers under LLVM's OpenMP 16.

Usage: forking_loader.py LIBRARY... Each is loaded in turn, the last to be called as
PyTorch would be: once in the parent, and again in each worker. One whose path starts
with + is loaded globally, as MKL loads its runtime. Prints the workers' rate.
"""

from __future__ import annotations

import ctypes
import multiprocessing
import os
import sys
import time

_SECONDS = 2.0
_IDS = {residue: 4 + index for index, residue in enumerate("LAGVSERTIDPKQNFYMHWC")}


def _load(path: str) -> ctypes.CDLL:
    scope = os.RTLD_GLOBAL if path.startswith("+") else os.RTLD_LOCAL
    return ctypes.CDLL(path.lstrip("+"), os.RTLD_NOW | scope)


_FRAMEWORK = next(
    each for each in [*map(_load, sys.argv[1:])] if hasattr(each, "count_threads")
)


def _tokenize_for_a_while(_: int) -> int:
    _FRAMEWORK.count_threads()
    protein = "".join(_IDS) * 50
    residues = 0
    end = time.monotonic() + _SECONDS
    while time.monotonic() < end:
        residues += len([_IDS[residue] for residue in protein])
    return residues


if __name__ == "__main__":
    _FRAMEWORK.count_threads()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        total = sum(pool.map(_tokenize_for_a_while, range(2), chunksize=1))
    print(f"{total / _SECONDS / 1e6:.1f} M residues/s")
