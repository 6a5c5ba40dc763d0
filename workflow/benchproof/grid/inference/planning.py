"""Measure the study's variances and its price per drawing, and plan larger studies."""

from dataclasses import astuple

import polars as pl

from benchproof.core.answers import GAPS
from benchproof.core.results import Tables
from benchproof.files.tables import table_of
from benchproof.grid.drawings.table import Drawings
from benchproof.grid.inference.designs import plan_samples
from benchproof.grid.inference.grid import Grid, Settings
from benchproof.grid.inference.next_steps import NextSteps
from benchproof.grid.inference.planner import Price, measure_variances, planner_table


def plan_designs(
    drawings: Drawings, grid: Grid, bounds: pl.DataFrame, costs: pl.DataFrame | None, settings: Settings
) -> tuple[Tables, NextSteps]:
    """Too small a study gives empty tables."""
    price = counted_price(drawings) if costs is None else measured_price(drawings, costs)
    tables = {name: table_of(f"grid/{name}") for name in ("variances", "planner", "designs")}
    measured, designs = measure_variances(grid, bounds.filter("found")["model"].to_list()), None
    if measured:
        sources = [*(f"model x {term}" for term in grid.terms), "samples"]
        components = pl.DataFrame({"source": sources, "variance": astuple(measured[0])})
        if grid.cells.count.max() == 1:  # With no repeats, model x cell holds the samples' variance too.
            components = components.head(-1)
        asked = drawings.rows.filter(drawings.is_target).group_by("model").len()["len"].to_list()
        designs = plan_samples(
            grid, max(asked, default=0), measured, price, settings.standard, settings.power
        )
        tables = {
            "variances": components.with_columns(sd=pl.col("variance").sqrt()),
            "planner": planner_table(grid, measured[0], price, settings),
            "designs": designs.table,
        }
    return tables, NextSteps(grid, settings, price, designs, tables["planner"])


def measured_price(drawings: Drawings, costs: pl.DataFrame) -> Price:
    """What the study spent, over the drawings that it got to. One unknown cost makes the sum unknown."""
    spent = costs.filter(pl.col("stage").str.starts_with("grid_"), pl.col("calls") > 0)
    finished = drawings.rows.filter(~pl.col("status").is_in(list(GAPS))).height
    if spent.is_empty() or not finished:
        return counted_price(drawings)
    usd = None if spent["cost_usd"].has_nulls() else float(spent["cost_usd"].sum()) / finished
    return Price(float(spent["calls"].sum()) / finished, usd)


def counted_price(drawings: Drawings) -> Price:
    """The calls that a table of scores shows: its attempts, its judges' verdicts and its descriptions."""
    described = pl.any_horizontal(pl.col("first_seen", "second_seen", "facing", "elements").is_not_null())
    calls = drawings.rows.select((pl.col("attempts").fill_null(1) + described).sum()).item()
    return Price((calls + drawings.verdicts["score"].count()) / len(drawings.rows), None)
