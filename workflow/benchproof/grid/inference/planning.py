"""The step that measures the study's variances and its price per drawing, and plans larger studies."""

from dataclasses import astuple
from pathlib import Path

import polars as pl

from benchproof.core.answers import GAPS
from benchproof.files.tables import load_table, write_table
from benchproof.grid.drawings.table import Drawings
from benchproof.grid.inference.grid import Grid
from benchproof.grid.inference.planner import COLUMNS, Goal, Price, measure_variances, planner_table
from benchproof.grid.inference.terms import FOUND, load_tables
from benchproof.grid.scores import load_scores

STAGES = ["grid_draw", "grid_judge", "grid_extract"]


def plan_designs(
    scores: Path,
    verdicts: Path,
    variances: Path,
    planner: Path,
    targets: dict[str, str],
    goal: dict[str, float],
    costs: Path | list[Path],
) -> None:
    """`costs` is an empty list for imported scores. Too small a study gives two empty tables."""
    drawings = Drawings.of(load_scores(scores, list(targets)), targets)
    grid = Grid.of(drawings)
    boosted = load_tables([verdicts])[verdicts.stem].filter(verdict=FOUND)["model"].to_list()
    components = pl.DataFrame(schema={"source": pl.String, "variance": pl.Float64})
    designs = pl.DataFrame(schema=COLUMNS)
    if measured := measure_variances(grid, boosted):
        sources = [*(f"model x {term}" for term in grid.terms), "samples"]
        components = pl.DataFrame({"source": sources, "variance": astuple(measured)})
        if grid.cells.count.max() == 1:  # With no repeats, model x cell holds the samples' variance too.
            components = components.head(-1)
        price = (
            measured_price(drawings, load_table(costs))
            if isinstance(costs, Path)
            else counted_price(drawings)
        )
        designs = planner_table(grid, measured, price, Goal(**goal))
    write_table(variances, components.with_columns(sd=pl.col("variance").sqrt()))
    write_table(planner, designs)


def measured_price(drawings: Drawings, costs: pl.DataFrame) -> Price:
    """What the study spent, over the drawings that it got to. One unknown cost makes the sum unknown."""
    spent = costs.filter(pl.col("stage").is_in(STAGES), pl.col("calls").cast(pl.Int64) > 0)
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
