"""What the user asks of the analysis, and the scale in which its numbers are put."""

from dataclasses import dataclass, replace
from math import ceil
from typing import Self

import polars as pl

from benchproof.core.results import Estimate
from benchproof.core.scale import Scale
from benchproof.grid.twins.families import TESTED


@dataclass(frozen=True)
class TwinSettings:
    scale: tuple[float, float] = (0, 1)
    rule_out_boost: float = 0.1
    alpha: float = 0.05
    power: float = 0.8
    source: str | None = None  # of imported scores
    section: str | None = None  # of the config, where it sets the samples
    ranks: bool = False  # The scores audit ranks the models of a log.

    def covering(self, scores: pl.DataFrame) -> Self:
        """A log's scorer may have a scale of its own, which nothing states."""
        score = pl.col("score")
        low, high = scores.filter(TESTED).select(score.min(), high=score.max()).row(0)
        if low is None or self.scale[0] <= low <= high <= self.scale[1]:
            return self
        scale = Scale.holding(low, high)
        return replace(self, scale=scale, rule_out_boost=self.margin * scale.span)

    @property
    def units(self) -> Scale:
        return Scale(*self.scale)

    @property
    def margin(self) -> float:
        """As a share of the scale, which is how the statistics hold every score."""
        return self.rule_out_boost / self.units.span

    @property
    def fewest_ranked(self) -> int:
        """To be the first of so many more is unlikely enough."""
        return ceil(round(1 / self.alpha, 9)) - 1

    def points(self, share: float) -> str:
        return f"{self.units.change(share * self.units.span, signed=False)} points"

    def estimate(self, name: str, value: float, low: float, high: float) -> Estimate:
        """From shares of the scale. An interval that is unknown is the whole scale."""
        low, high = (low, high) if low <= high else (-1, 1)
        span = self.units.span
        return self.units.estimate(name, span * value, span * low, span * high, self.rule_out_boost)


DEFAULTS = TwinSettings()
