"""Measure the study's variances and its price per drawing, and plan larger studies."""

from dataclasses import astuple

import polars as pl

from benchproof.core.answers import GAPS
from benchproof.core.results import Tables
from benchproof.files.tables import table_of
from benchproof.grid.drawings.table import Drawings
from benchproof.grid.inference.grid import Grid, Settings
from benchproof.grid.inference.planner import Goal, Price, measure_variances, planner_table
from benchproof.grid.inference.terms import FOUND

STAGES = ["grid_draw", "grid_judge", "grid_extract"]


def plan_designs(
    drawings: Drawings, grid: Grid, verdicts: pl.DataFrame, costs: pl.DataFrame | None, settings: Settings
) -> Tables:
    """Too small a study gives two empty tables."""
    boosted = verdicts.filter(verdict=FOUND)["model"].to_list()
    components, designs = table_of("grid/variances"), table_of("grid/planner")
    if measured := measure_variances(grid, boosted):
        sources = [*(f"model x {term}" for term in grid.terms), "samples"]
        components = pl.DataFrame({"source": sources, "variance": astuple(measured)})
        if grid.cells.count.max() == 1:  # With no repeats, model x cell holds the samples' variance too.
            components = components.head(-1)
        price = counted_price(drawings) if costs is None else measured_price(drawings, costs)
        designs = planner_table(
            grid, measured, price, Goal(settings.target_boost, settings.alpha, settings.power)
        )
    return {"variances": components.with_columns(sd=pl.col("variance").sqrt()), "planner": designs}


def measured_price(drawings: Drawings, costs: pl.DataFrame) -> Price:
    """What the study spent, over the drawings that it got to. One unknown cost makes the sum unknown."""
    spent = costs.filter(pl.col("stage").is_in(STAGES), pl.col("calls") > 0)
    if spent.is_empty():
        return counted_price(drawings)
    finished = drawings.rows.filter(~pl.col("status").is_in(list(GAPS))).height
    usd = None if spent["cost_usd"].has_nulls() else float(spent["cost_usd"].sum()) / finished
    return Price(float(spent["calls"].sum()) / finished, usd)


def counted_price(drawings: Drawings) -> Price:
    """The calls that a table of scores shows: its attempts, its judges' verdicts and its descriptions."""
    described = pl.any_horizontal(pl.col("first_seen", "second_seen", "facing", "elements").is_not_null())
    calls = drawings.rows.select((pl.col("attempts").fill_null(1) + described).sum()).item()
    return Price((calls + drawings.verdicts["score"].count()) / len(drawings.rows), None)
