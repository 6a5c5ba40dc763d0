"""What the user asks of the analysis, and the scale in which its numbers are put."""

from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from benchproof.core.results import Estimate
from benchproof.core.wording import NO_NUMBER, decimal, percent
from benchproof.grid.twins.families import Effect


@dataclass(frozen=True)
class Criteria:
    scale: tuple[float, float] = (0, 1)
    rule_out_boost: float = 0.1
    alpha: float = 0.05
    power: float = 0.8

    def covering(self, scores: pl.DataFrame) -> Self:
        """A log's scorer may have a scale of its own, which nothing states."""
        score = pl.col("score")
        low, high = scores.select(score.min(), high=score.max()).row(0)
        if low is None or self.scale[0] <= low <= high <= self.scale[1]:
            return self
        low, high = min(low, self.scale[0]), max(high, self.scale[1])
        return replace(self, scale=(low, high), rule_out_boost=self.margin * (high - low))

    @property
    def span(self) -> float:
        return self.scale[1] - self.scale[0]

    @property
    def margin(self) -> float:
        """As a share of the scale, which is how the statistics hold every score."""
        return self.rule_out_boost / self.span

    @property
    def in_shares(self) -> bool:
        return tuple(self.scale) == (0, 1)

    @property
    def unit(self) -> str:
        return (
            "percentage points" if self.in_shares else "points on a scale of {:g} to {:g}".format(*self.scale)
        )

    def score(self, value: float | None) -> str:
        return percent(value) if self.in_shares else decimal(value)

    def change(self, value: float | None, signed: bool = True) -> str:
        if value is None:
            return NO_NUMBER
        return decimal(100 * value, 1, signed) if self.in_shares else decimal(value, 2, signed)

    def points(self, share: float) -> str:
        return f"{self.change(share * self.span, signed=False)} points"

    def estimate(self, name: str, effect: Effect, index: int) -> Estimate:
        value, low, high = (float(side[index] * self.span) for side in effect)
        known = low <= high
        scale = "points" if self.in_shares else self.unit
        return Estimate(
            name, value, low if known else None, high if known else None, self.rule_out_boost, scale
        )
