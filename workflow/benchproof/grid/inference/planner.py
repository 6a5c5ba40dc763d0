"""planner.csv: what larger designs could detect, and what they would cost."""

from dataclasses import dataclass, replace
from itertools import product
from math import ceil

import numpy as np
import polars as pl

from benchproof.grid.inference.grid import Grid, Settings
from benchproof.grid.inference.terms import DESIGN
from benchproof.stats.cells import NEGLIGIBLE, Floats, divide
from benchproof.stats.clearing import before_the_ceiling
from benchproof.stats.components import mean_squares, sample_noise
from benchproof.stats.contrasts import CONTROLS, blocks
from benchproof.stats.power import Design, Variances, detectable, over_others, planned_error

SAMPLES = (2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50)
LIMITS = (0.9, 0.1)
GROWTH = (1, 1.5, 2, 3, 5)


@dataclass(frozen=True)
class Price:
    """Of one drawing, with its retries, judging and description."""

    calls: float
    usd: float | None


def measure_variances(grid: Grid, boosted: list[str]) -> list[Variances]:
    """The estimate, then the most and the least that this study allows. None at all if it cannot tell.

    From the whole grid, less the target's row and column of boosted models.
    """
    planted = np.isin(grid.models, boosted)[:, None, None] & (blocks(grid.shape, grid.target) != CONTROLS)
    cells = grid.cells.without(planted)
    squares = mean_squares(cells)
    if squares.df.min() == 0 or squares.value.max() <= NEGLIGIBLE:
        return []
    noise = sample_noise(cells).variance
    of_means = divide(noise[:, None, None], cells.count).sum() / cells.filled.sum()
    sample = float(np.average(noise, weights=cells.filled.sum((1, 2))))
    readings = [squares, *map(squares.at, LIMITS)]
    components = (each.variances(of_means).tolist() for each in readings)
    return [Variances(row, column, cell, sample) for row, column, cell in components]


def present_design(grid: Grid) -> Design:
    """The study as run: its models and levels with any score, and its usual number of samples."""
    count = grid.cells.count
    models, rows, columns = (int(count.any(axes).sum()) for axes in [(1, 2), (0, 2), (0, 1)])
    samples = int(np.quantile(count[count > 0], 0.75, method="higher"))
    design = Design(models, rows, columns, samples)
    return replace(design, missing=1 - np.minimum(count, samples).sum() / design.drawings)


def rooms(grid: Grid, top: float) -> list[Floats]:
    """For each term, how far each of its drawings could rise."""
    block = blocks(grid.shape, grid.target)[*grid.codes[1:]]
    return [top - grid.score[block == each] for each in (1, 2, 3)]


def planner_table(grid: Grid, variances: Variances, price: Price, settings: Settings) -> pl.DataFrame:
    """One row per design and term. A design reaches the target when it does so on all three terms."""
    present = present_design(grid)
    # Without repeats, the variance that more samples would average away is unknown.
    samples = [each for each in SAMPLES if each > present.samples and grid.cells.count.max() > 1]
    designs = [
        Design(
            ceil(present.models * a), ceil(present.rows * b), ceil(present.columns * c), n, present.missing
        )
        for a, b, c, n in product(GROWTH, GROWTH, GROWTH, [present.samples, *samples])
    ]
    se, df = np.concatenate([planned_error(design, variances) for design in designs], axis=1)
    table = pl.DataFrame(
        vars(design) | {"grows": _growth(present, design), "drawings": design.drawings, "term": term}
        for design in designs
        for term in grid.terms
    )
    models = table["models"].to_numpy()
    boost = detectable(se, df, settings.alpha, settings.power)
    adjusted = detectable(se, df, settings.alpha / (3 * models), settings.power)

    def before_it_is_cut_off(effect: Floats) -> Floats:
        shown = (effect * over_others(models)).reshape(-1, 3).T
        return np.ravel([*map(before_the_ceiling, shown, rooms(grid, settings.scale[1]))], order="F")

    return (
        table.rename({"rows": "first_levels", "columns": "second_levels"})
        .select(
            *DESIGN,
            "grows",
            calls=(pl.col("drawings") * price.calls).round().cast(pl.Int64),
            cost_usd=pl.col("drawings") * pl.lit(price.usd, pl.Float64),
            term="term",
            detectable_boost=boost,
            detectable_lead=before_it_is_cut_off(boost),
            detectable_lead_adjusted=before_it_is_cut_off(adjusted),
        )
        .fill_nan(None)
        .with_columns(
            reaches_target=(pl.col("detectable_lead") <= settings.target_boost)
            .fill_null(False)
            .all()
            .over(DESIGN)
        )
        .sort("calls", pl.col("detectable_boost").max().over(DESIGN), *DESIGN, maintain_order=True)
    )


def _growth(present: Design, design: Design) -> str:
    grown = {
        "samples": design.samples > present.samples,
        "levels": design.rows > present.rows or design.columns > present.columns,
        "models": design.models > present.models,
    }
    return " + ".join(name for name, more in grown.items() if more) or "nothing"
