"""The step that draws the descriptive tables. A table with no data gets no figure."""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from benchproof.core.results import Tables
from benchproof.core.wording import decimal, percent
from benchproof.grid.drawings.contact_sheets import draw_contact_sheets
from benchproof.report.dot_plot import MOST_ROWS, DotPlot, as_percent
from benchproof.report.figures import Figures
from benchproof.report.heat_map import HeatMap

LEVELS = ["first_level", "second_level"]
TIE = pl.when(pl.col("rank") < pl.col("rank_last")).then(pl.lit("=")).otherwise(pl.lit(""))
RANK = pl.format(" ({}{})", TIE, "rank")
RANKED = "with 95% intervals. The diamond is the target; = marks a tie."


def plot_drawings(tables: Tables, figures: Figures, drawings: Path, targets: dict[str, str]) -> None:
    first, second = (pl.col(level) == name for level, name in zip(LEVELS, targets.values(), strict=True))
    _rankings(figures, tables["rankings"].drop_nulls("mean"), tables["cell_ranking"].drop_nulls("mean"))
    caption = "The mean score of each cell, over all models."
    _map(figures, "heat_map", caption, tables["cell_ranking"], "mean", "Mean score", decimal)

    facing = tables["facing"].sort("by", -pl.col("share_right"), *LEVELS)
    factor = pl.col("by").replace(LEVELS, list(targets))
    DotPlot(
        [pl.coalesce(LEVELS)],
        "share_right",
        "Facing right",
        marked=first | second,
        panel=factor,
        stacked=True,
        form=as_percent,
        limits=(0, 1),
    ).draw(
        figures,
        "facing",
        "The share of drawings that face right, by level, with 95% intervals. The diamond is the target.",
        facing.filter(pl.col("by").is_in(LEVELS)),
    )
    cells = facing.filter(by="cell").drop("by", "model").with_columns(is_target=first & second)
    caption = "The share of each cell's drawings that face right."
    _map(figures, "facing_by_cell", caption, cells, "share_right", "Facing right", percent)

    where = pl.when("is_target").then(pl.lit("-".join(targets.values()))).otherwise(pl.lit("Other cells"))
    DotPlot(["element"], "share", "Drawings that show it", series=where, form=as_percent).draw(
        figures,
        "top_elements",
        "The commonest scene elements, in the target and in the other cells, with 95% intervals.",
        tables["top_elements"],
    )
    draw_contact_sheets(figures, tables["drawings"].with_columns(is_target=first & second), drawings.parent)


def _rankings(figures: Figures, levels: pl.DataFrame, cells: pl.DataFrame) -> None:
    measure = pl.col("factor") + ", by " + pl.col("measure").str.replace_all("_", " ")
    DotPlot(["level"], "mean", "Mean", suffix=RANK, marked="is_target", panel=measure, stacked=True).draw(
        figures, "rankings", f"Each factor's levels, ranked, {RANKED}", levels
    )
    stride = len(cells) // (MOST_ROWS - 1) + 1
    which = "All cells" if stride == 1 else f"One cell in {stride}, and the target"
    shown = cells.filter(pl.col("is_target") | (pl.int_range(pl.len()) % stride == 0))
    DotPlot(LEVELS, "mean", "Mean score", suffix=RANK, marked="is_target").draw(
        figures, "cell_ranking", f"{which}, ranked by mean score, {RANKED}", shown
    )


def _map(
    figures: Figures,
    name: str,
    caption: str,
    cells: pl.DataFrame,
    value: str,
    heading: str,
    form: Callable[[float], str],
) -> None:
    """Levels are ordered by their means. The page can grow downwards, so more levels give the rows."""
    down, across = sorted(LEVELS, key=lambda level: -cells[level].n_unique())
    order = [key for level in (down, across) for key in (-pl.mean(value).round(9).over(level), level)]
    HeatMap(down, across, value, heading, form, framed="is_target").draw(
        figures, name, f"{caption} The target is framed.", cells.sort(order, nulls_last=True)
    )
