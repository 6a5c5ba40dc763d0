"""What the questions put to a judge have in common."""

from typing import NamedTuple

from benchproof.core.results import Estimate, Row, Unchecked, Verdict
from benchproof.stats.sandwich import Effect

# A judge is asked six questions. Position, the oldest test, keeps its 5% and seldom uses it all, being
# exact; each of the others gets this much, so a fair judge is accused in under 5% of studies.
STRICT_ALPHA = 0.005
# Labels on fewer questions than this are reported, but decide nothing.
FEWEST_LABELLED = 10

CLEAR_PAIRS = "20 or more pairs in which one answer is clearly better"


class Asked(NamedTuple):
    """What became of a question, and the row of a table that it rests on."""

    found: Verdict | Unchecked | None
    row: Row


def estimate_of(name: str, effect: Effect, margin: float, bound: float = 1) -> Estimate:
    """Of a difference of two shares, which is known to lie within `bound` of zero."""
    low, high = effect.interval()
    low, high = min(max(low, -bound), effect.value), max(min(high, bound), effect.value)
    return Estimate(name, effect.value, low, high, margin, "points", "either")


def columns_of(estimate: Estimate, names: str = "estimate ci_low ci_high") -> Row:
    return dict(zip(names.split(), [estimate.value, estimate.low, estimate.high], strict=True))
