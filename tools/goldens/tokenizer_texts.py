"""Texts on which a tokenizer can go wrong."""

from __future__ import annotations

import random
import sys

from probes import VOCABULARY

RULES = [
    *("MKT", "", "mkt", "MktA", "MJK", "MJJK", "MJ JK", "M12K", "MKT*", "M|K"),
    *("M:K", "M_K", "MéK", "M K\tT\n", "M\u00a0K", "\ufeffMK", " ", "M\x00K"),
    *("K<mask>A", "K <mask> A", "K<MASK>A", "K<pad>A", "<<mask>>", "<mas<mask>"),
    *("<mask", "<null_1>", "<null_2>", "<cls><eos><unk>", "".join(VOCABULARY)),
]

# Every character that Python's split() treats as white space, and some that only look
# like it.
_BLANKS = [c for c in map(chr, range(sys.maxunicode)) if c.isspace()]
_ODDITIES = [*"Jj*<>_1é\u200b\u180e\ufeff\u0084\u2030\u3001\U0001f9ec", "<mas", "k>"]


def random_texts() -> list[str]:
    """Returns seeded mixtures of tokens, blanks and everything else."""
    rng = random.Random(0)
    kinds = [VOCABULARY, _BLANKS, _ODDITIES]
    return [f"j{blank}j" for blank in _BLANKS] + [
        "".join(rng.choice(rng.choice(kinds)) for _ in range(rng.randrange(40)))
        for _ in range(300)
    ]
