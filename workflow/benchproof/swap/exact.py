"""Exact tests and sample sizes. The unit is the pair, since two verdicts on one pair are not independent."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import stats

from benchproof.stats.intervals import proportion

ALPHA = 0.05
MOST_PAIRS = 10_000_000


def first_against_second(leans: Sequence[float]) -> float | None:
    """Two-sided p for the sum of the leans, if each was as likely to have the other sign; None without any.

    A lean is 0, a half (one verdict was a tie) or a whole. Without halves this is the sign test.
    """
    if not leans:
        return None
    wholes, halves = (sum(abs(lean) == size for lean in leans) for size in (1, 0.5))
    # The weight of the side that has less, counted in halves.
    weaker = wholes + halves / 2 - abs(sum(leans))
    of_wholes = np.arange(wholes + 1)
    tail = stats.binom.pmf(of_wholes, wholes, 0.5) @ stats.binom.cdf(weaker - 2 * of_wholes, halves, 0.5)
    return min(1.0, 2 * float(tail))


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
        density = np.convolve(density, stats.binom.pmf(np.arange(count + 1), count, chance))
    return min(1.0, float(density[observed:].sum()))


def pairs_needed(margin: float, *, flips: int = 0, rate: float = 0.0) -> int | None:
    """How many pairs bring the interval below `margin`, given `flips` in all, or else flips at `rate`."""

    def enough(pairs: int) -> bool:
        return (proportion(min(max(flips, rate * pairs), pairs), pairs).high or 1) < margin

    found = bisect_left(range(MOST_PAIRS), True, key=enough)
    return found if found < MOST_PAIRS else None
