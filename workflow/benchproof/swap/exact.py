"""The exact test of a condition against repeats, which measure the judge's own noise."""

from collections.abc import Iterable, Sequence

import numpy as np

from benchproof.stats.sign_flip import binomial

ALPHA = 0.05


def exceeds_repeats(pairs: Iterable[tuple[bool | None, Sequence[bool]]]) -> float | None:
    """One-sided p that a condition changes more verdicts than a repeat does; None without repeats.

    Each pair gives whether the condition changed its verdict, and whether each repeat did. If the condition
    is one more repeat, any of them is as likely as another to be among those that changed. With one repeat
    this is McNemar's exact test.
    """
    compared = [(changed, repeats) for changed, repeats in pairs if changed is not None and repeats]
    if not compared:
        return None
    chances = np.array([np.mean([changed, *repeats]) for changed, repeats in compared])
    observed = sum(changed for changed, _ in compared) - int(np.sum(chances == 1))
    # Pairs with the same chance add up to one binomial, which keeps the tail exact where it is tiny.
    density = np.ones(1)
    for chance, count in zip(*np.unique(chances[chances % 1 > 0], return_counts=True), strict=True):
        density = np.convolve(density, binomial(count, chance))
    return min(1.0, float(density[observed:].sum()))
