"""What the questions put to a judge have in common."""

from dataclasses import dataclass
from typing import Any

from benchproof.core.results import Estimate, Verdict
from benchproof.core.wording import counted
from benchproof.stats.sandwich import Effect
from benchproof.swap.battles.bouts import Bouts

Row = dict[str, Any]
# A judge is asked seven questions. Position, the oldest test, keeps its 5% and seldom uses it all, being
# exact; each of the others gets this much, so a fair judge is accused in under 5% of studies.
STRICT_ALPHA = 0.005
# Labels on fewer questions than this are reported, but decide nothing.
FEWEST_LABELLED = 10
FIRST_LABELS = 100  # enough to measure a share to within 10 points


@dataclass(frozen=True)
class Answer:
    """A verdict, and the row of a table that it rests on."""

    verdict: Verdict
    row: Row


def points(share: float) -> str:
    return f"{abs(100 * share):.1f} points"


def bounds(effect: Effect) -> tuple[float, float]:
    low, high = effect.interval()
    return min(max(low, -1), effect.value), max(min(high, 1), effect.value)


def estimate_of(name: str, effect: Effect | None, matters: float) -> Estimate | None:
    return Estimate(name, effect.value, *bounds(effect), matters, "points") if effect else None


def bias_row(judge: str, bias: str, effect: Effect | None, **columns: object) -> Row:
    row: Row = {"judge": judge, "bias": bias}
    if effect:
        row |= dict(
            zip(
                ["estimate", "ci_low", "ci_high", "p"], [effect.value, *bounds(effect), effect.p], strict=True
            )
        )
    return row | columns


def label_more(bouts: Bouts, count: int) -> str:
    """The start of a next step."""
    left = bouts.pairs["label"].null_count()
    more = counted(count, "pair" if left == len(bouts.pairs) else "more pair")
    return f"Label about {more}, chosen at random" if count <= left else f"Judge and label about {more}"
