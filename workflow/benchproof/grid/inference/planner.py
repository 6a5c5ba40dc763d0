"""What larger studies could show, and what they would cost: variances.csv, designs.csv and planner.csv."""

from dataclasses import astuple, dataclass
from functools import cached_property
from itertools import product
from math import ceil
from typing import Self

import numpy as np
import polars as pl

from benchproof.core.answers import GAPS
from benchproof.core.results import Tables
from benchproof.files.tables import table_of
from benchproof.grid.drawings.table import FEATURES, DrawingTable
from benchproof.grid.inference.grid import Grid, GridSettings
from benchproof.stats.cells import NEGLIGIBLE, Floats, divide
from benchproof.stats.clearing import before_the_ceiling, outlook
from benchproof.stats.components import mean_squares, sample_noise
from benchproof.stats.contrasts import CONTROLS, blocks
from benchproof.stats.power import GridSize, Variances, detectable, over_others, planned_error

DESIGN = ["models", "first_levels", "second_levels", "samples"]
SAMPLES = (2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50)
FAMOUS_SAMPLES = (5, 10, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300, 500)
GROWTH = (1, 1.5, 2, 3, 5)
LIMITS = (0.9, 0.1)
# Luck with the prompt limits what samples can clear, and the last part of that costs many times the rest.
OF_THE_BEST = 0.9


@dataclass(frozen=True)
class Planner:
    grid: Grid
    settings: GridSettings
    boosted: list[str]  # models
    famous_asked: int  # the most samples of the famous prompt, scored or not
    # The price of one drawing, with its retries, judging and description.
    calls: float = 1
    usd: float | None = None

    @classmethod
    def of(cls, drawings: DrawingTable, grid: Grid, settings: GridSettings, tables: Tables) -> Self:
        """From `bounds` and, for a study that drew, `costs`."""
        asked = drawings.rows.filter(drawings.is_target).group_by("model").len()["len"]
        boosted = tables["bounds"].filter("found")["model"].to_list()
        return cls(grid, settings, boosted, max(asked, default=0), *_price(drawings, tables.get("costs")))

    def tables(self) -> Tables:
        """Too small a study gives empty ones."""
        if not self.variances:
            return {name: table_of(f"grid/{name}") for name in ("variances", "planner", "designs")}
        sources = [*(f"model x {term}" for term in self.grid.terms), "samples"]
        variances = pl.DataFrame({"source": sources, "variance": astuple(self.variances[0])})
        if self.grid.cells.count.max() == 1:  # With no repeats, model x cell holds the samples' variance too.
            variances = variances.head(-1)
        variances = variances.with_columns(sd=pl.col("variance").sqrt())
        return {"variances": variances, "planner": self.larger_grids, "designs": self.more_samples[0]}

    @cached_property
    def variances(self) -> list[Variances]:
        """The estimate, then the most and the least that this study allows. None at all if it cannot tell.

        From the whole grid, less the target's row and column of boosted models.
        """
        in_target = blocks(self.grid.shape, self.grid.target) != CONTROLS
        cells = self.grid.cells.without(np.isin(self.grid.models, self.boosted)[:, None, None] & in_target)
        squares = mean_squares(cells)
        if squares.df.min() == 0 or squares.value.max() <= NEGLIGIBLE:
            return []
        noise = sample_noise(cells).variance
        of_means = divide(noise[:, None, None], cells.count).sum() / cells.filled.sum()
        sample = float(np.average(noise, weights=cells.filled.sum((1, 2))))
        components = (each.variances(of_means).tolist() for each in [squares, *map(squares.at, LIMITS)])
        return [Variances(row, column, cell, sample) for row, column, cell in components]

    @property
    def famous_samples(self) -> int:
        return max(self.famous_asked, self.grid.size.samples)

    @cached_property
    def more_samples(self) -> tuple[pl.DataFrame, Floats]:
        """designs.csv, whose first row is the study as it is, and the half-widths as designs x models."""
        grid, now, settings = self.grid, self.grid.size, self.settings
        usual = [now.samples, *(each for each in SAMPLES if each > now.samples)]
        pairs = {(n, max(famous, n, self.famous_samples)) for n in usual for famous in [0, *FAMOUS_SAMPLES]}
        table = pl.DataFrame(sorted(pairs), ["samples", "famous_samples"], orient="row")
        of_others = (pl.col("samples") - now.samples) * (now.rows * now.columns - 1)
        added = now.models * (of_others + pl.col("famous_samples") - self.famous_samples)
        table = table.with_columns(added=added).sort("added", maintain_order=True)

        samples = table["samples", "famous_samples"].to_numpy().astype(float)
        (half_widths, cleared), (_, worst), (_, best) = (
            outlook(grid.cells, grid.target, now, each, samples, settings) for each in self.variances
        )
        cheapest = int(np.argmax(cleared >= min(settings.power, OF_THE_BEST * cleared.max())))
        return table.with_columns(
            **self._priced("added"),
            half_width=np.median(half_widths, 1),
            cleared=cleared,
            chosen=pl.int_range(pl.len()) == cheapest,
            cleared_low=worst,
            cleared_high=best,
        ), half_widths

    @cached_property
    def larger_grids(self) -> pl.DataFrame:
        """planner.csv. A design reaches the target when it does so on all three terms."""
        now, alpha, power = self.grid.size, self.settings.alpha, self.settings.power
        # Without repeats, the variance that more samples would average away is unknown.
        samples = [each for each in SAMPLES if each > now.samples and self.grid.cells.count.max() > 1]
        sizes = [
            GridSize(ceil(now.models * a), ceil(now.rows * b), ceil(now.columns * c), n, now.missing)
            for a, b, c, n in product(GROWTH, GROWTH, GROWTH, [now.samples, *samples])
        ]
        rows = [(*astuple(size)[:4], _growth(now, size), size.drawings) for size in sizes]
        table = pl.DataFrame(rows, [*DESIGN, "grows", "drawings"], orient="row")
        table = table.join(pl.DataFrame({"term": self.grid.terms}), how="cross", maintain_order="left_right")

        models = table["models"].to_numpy()
        se, df = np.concatenate([planned_error(size, self.variances[0]) for size in sizes], axis=1)
        effect, adjusted = (detectable(se, df, level, power) for level in (alpha, alpha / (3 * models)))
        reaches = (pl.col("detectable_lead") <= self.settings.target_boost).fill_null(False)
        return (
            table.select(
                *DESIGN,
                "grows",
                **self._priced("drawings"),
                term="term",
                detectable_boost=effect,
                detectable_lead=self.before_the_ceiling(effect * over_others(models)),
                detectable_lead_adjusted=self.before_the_ceiling(adjusted * over_others(models)),
            )
            .fill_nan(None)
            .with_columns(reaches_target=reaches.all().over(DESIGN))
            .sort("calls", pl.col("detectable_boost").max().over(DESIGN), *DESIGN, maintain_order=True)
        )

    def before_the_ceiling(self, shown: Floats) -> Floats:
        """The boosts that would show as these in the scores. The three terms take turns in the array."""
        block = blocks(self.grid.shape, self.grid.target)[*self.grid.codes[1:]]
        rooms = [self.settings.scale[1] - self.grid.score[block == each] for each in (1, 2, 3)]
        return np.ravel([*map(before_the_ceiling, shown.reshape(-1, 3).T, rooms)], order="F")

    def _priced(self, drawings: str) -> dict[str, pl.Expr]:
        return {
            "calls": (pl.col(drawings) * self.calls).round().cast(pl.Int64),
            "cost_usd": pl.col(drawings) * pl.lit(self.usd, pl.Float64),
        }


def by_design(planner: pl.DataFrame) -> pl.DataFrame:
    """One row per design, cheapest first, judged by the term on which a boost is hardest to detect."""
    boosts = [pl.col("detectable_lead"), pl.col("detectable_lead_adjusted")]
    return planner.group_by(DESIGN, maintain_order=True).agg(
        pl.col("grows", "calls", "cost_usd", "reaches_target").first(),
        *(pl.when(~boost.has_nulls()).then(boost.max()) for boost in boosts),
    )


def _growth(now: GridSize, size: GridSize) -> str:
    grown = {
        "samples": size.samples > now.samples,
        "levels": size.rows > now.rows or size.columns > now.columns,
        "models": size.models > now.models,
    }
    return " + ".join(name for name, more in grown.items() if more) or "nothing"


def _price(drawings: DrawingTable, costs: pl.DataFrame | None) -> tuple[float, float | None]:
    """What the study spent on each drawing that it got to, or else the calls that its scores show."""
    finished = drawings.rows.filter(~pl.col("status").is_in(GAPS)).height
    of_the_grid = pl.col("stage").str.starts_with("grid_") & (pl.col("calls") > 0)
    if costs is not None and finished and len(spent := costs.filter(of_the_grid)):
        usd = None if spent["cost_usd"].has_nulls() else float(spent["cost_usd"].sum()) / finished
        return float(spent["calls"].sum()) / finished, usd
    described = pl.any_horizontal(pl.col(FEATURES).is_not_null())
    calls = drawings.rows.select((pl.col("attempts").fill_null(1) + described).sum()).item()
    return (calls + drawings.verdicts["score"].count()) / len(drawings.rows), None
