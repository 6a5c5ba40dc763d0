"""Showing that a rate is below a margin, in a way that stays true however often cases are added."""

from bisect import bisect_left
from collections.abc import Callable
from math import log, log1p

from scipy import special

# A false claim has two ways in, a clean run and the ratio below, and each gets half of 5%.
ALPHA = 0.025
POWER = 0.8
MOST_CASES = 10_000_000


def shown_below(events: float, cases: float, margin: float) -> bool:
    """Whether the rate is shown to be below the margin. Counts may be fractions, for an effective size.

    The likelihood, averaged over lower rates with Jeffreys's weight, is divided by that at the margin. By
    Ville's inequality this ratio ever passes 1 / ALPHA with a chance of ALPHA at most.
    """
    if events >= margin * cases:
        return False
    if events == 0:
        return cases * log1p(-margin) < log(ALPHA)
    shape = events + 0.5, cases - events + 1
    lower = special.betaln(*shape) + log(special.betainc(*shape, margin)) - log(2 * margin**0.5)
    return bool(lower - events * log(margin) - (cases - events) * log1p(-margin) > -log(ALPHA))


def cases_needed(margin: float, events: float = 0) -> int | None:
    """In all, if there is no further event."""
    return _fewest(lambda cases: shown_below(events, cases, margin))


def cases_needed_at(margin: float, rate: float) -> int | None:
    """In all, for an 80% chance to show it when events come at this rate."""

    def enough(cases: int) -> bool:
        unlucky = bisect_left(range(cases), POWER, key=lambda events: special.bdtr(events, cases, rate))
        return shown_below(unlucky, cases, margin)

    return _fewest(enough) if rate < margin else None


def _fewest(enough: Callable[[int], bool]) -> int | None:
    found = bisect_left(range(MOST_CASES), True, key=enough)
    return found if found < MOST_CASES else None
