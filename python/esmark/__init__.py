"""ESM protein language models, on the engine that `esmark qualify` checks.

    import esmark

    model = esmark.load("esm2-650m", precision="bf16")
    vectors = model.embed(["MKTAYIAKQR", "MQIFVKTLTG"])
    scores = model.score("MKTAYIAKQR", ["K2R", "p.Ala4Gly"])

`esmark.adapter` has a base class with which to test another runtime.
"""

from esmark._model import AMINO_ACIDS, Model, load

__all__ = ["AMINO_ACIDS", "Model", "load"]
