"""What the questions put to a judge have in common."""

from typing import NamedTuple

import polars as pl

from benchproof.core.results import Estimate, Row, Unchecked, Verdict
from benchproof.stats.sandwich import Effect

# A judge is asked six questions. Position, the oldest test, keeps its 5% and seldom uses it all, being
# exact; each of the others gets this much, so a fair judge is accused in under 5% of studies.
STRICT_ALPHA = 0.005
# Labels on fewer questions than this are reported, but decide nothing.
FEWEST_LABELLED = 10


class Asked(NamedTuple):
    """What became of a question, the row of a table that it rests on, and the pairs that show it."""

    found: Verdict | Unchecked
    row: Row
    examples: pl.DataFrame | None = None  # from `cases.listed`


def find_missing(judge: str) -> str:
    return (
        f"Find out why some of {judge}'s verdicts are missing. "
        "If this study called it, and its replies have an unusual form, set `swap.verdict_pattern`."
    )


def estimate_of(name: str, effect: Effect, margin: float, bound: float = 1) -> Estimate:
    """Of a difference of two shares, which is known to lie within `bound` of zero."""
    low, high = effect.interval()
    low, high = min(max(low, -bound), effect.value), max(min(high, bound), effect.value)
    return Estimate(name, effect.value, low, high, margin, "points", "either")


def columns_of(estimate: Estimate | None, name: str, bounds: str = "") -> Row:
    """The estimate and the ends of its interval, which are named after it unless `bounds` names them."""
    if not estimate:
        return {}
    bounds = bounds or name
    return {name: estimate.value, f"{bounds}_low": estimate.low, f"{bounds}_high": estimate.high}
