"""designs.csv: more samples of the present grid, and the cheapest number of them that decides."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from benchproof.grid.inference.grid import Grid
from benchproof.grid.inference.planner import SAMPLES, Price, present_design
from benchproof.stats.cells import Floats
from benchproof.stats.clearing import outlook
from benchproof.stats.power import Variances
from benchproof.stats.tuning import Standard

FAMOUS_SAMPLES = (5, 10, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300, 500)


@dataclass(frozen=True)
class Designs:
    table: pl.DataFrame  # cheapest first, so the first is the study as it is
    half_width: Floats  # designs x models


def plan_samples(
    grid: Grid,
    famous_samples: int,
    variances: list[Variances],
    price: Price,
    standard: Standard,
    power: float,
) -> Designs:
    present = present_design(grid)
    famous_samples = max(famous_samples, present.samples)
    pairs = {
        (usual, max(famous, usual, famous_samples))
        for usual in [present.samples, *(each for each in SAMPLES if each > present.samples)]
        for famous in [0, *FAMOUS_SAMPLES]
    }
    of_others = (pl.col("samples") - present.samples) * (present.rows * present.columns - 1)
    table = (
        pl.DataFrame(sorted(pairs), ["samples", "famous_samples"], orient="row")
        .with_columns(added=present.models * (of_others + pl.col("famous_samples") - famous_samples))
        .sort("added", maintain_order=True)
    )
    samples = table["samples", "famous_samples"].to_numpy().astype(float)
    ahead, worst, best = (outlook(grid.cells, grid.target, present, v, samples, standard) for v in variances)
    table = table.with_columns(
        calls=(pl.col("added") * price.calls).round().cast(pl.Int64),
        cost_usd=pl.col("added") * pl.lit(price.usd, pl.Float64),
        half_width=np.median(ahead.half_width, 1),
        cleared=ahead.cleared,
        chosen=pl.int_range(pl.len()) == ahead.cheapest(power),
        cleared_low=worst.cleared,
        cleared_high=best.cleared,
    )
    return Designs(table, ahead.half_width)
