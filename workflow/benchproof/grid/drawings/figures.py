"""The step that draws the descriptive tables. A table with no data gets no figure."""

from pathlib import Path

import polars as pl

from benchproof.core.results import Tables
from benchproof.core.wording import decimal
from benchproof.grid.drawings.contact_sheets import draw_contact_sheets
from benchproof.grid.drawings.table import LEVELS
from benchproof.report.dot_plot import MOST_ROWS, DotPlot, as_percent
from benchproof.report.figures import Figures
from benchproof.report.heat_map import HeatMap

TIE = pl.when(pl.col("rank") < pl.col("rank_last")).then(pl.lit("=")).otherwise(pl.lit(""))
RANK = pl.format(" ({}{})", TIE, "rank")
KEY = "with 95% intervals. A diamond marks the famous prompt"


def plot_drawings(tables: Tables, figures: Figures, drawings: Path, targets: dict[str, str]) -> None:
    first, second = (pl.col(level) == name for level, name in zip(LEVELS, targets.values(), strict=True))
    measure = pl.col("factor") + ", by " + pl.col("measure").str.replace_all("_", " ")
    dots = DotPlot(["level"], "mean", "Mean", suffix=RANK, marked="is_target", panel=measure, stacked=True)
    caption = f"Each factor's levels from best to worst, {KEY}'s level, and = a tie."
    dots.draw(figures, "rankings", caption, tables["rankings"].drop_nulls("mean"))
    _cells(figures, tables["cell_ranking"])

    facing = tables["facing"].filter(pl.col("by").is_in(LEVELS)).sort("by", -pl.col("share_right"), *LEVELS)
    DotPlot(
        [pl.coalesce(LEVELS)],
        "share_right",
        "Facing right",
        marked=first | second,
        panel=pl.col("by").replace(LEVELS, list(targets)),
        stacked=True,
        form=as_percent,
        limits=(0, 1),
    ).draw(figures, "facing", f"The share of drawings that face right, {KEY}'s level.", facing)

    where = pl.when("is_target").then(pl.lit("-".join(targets.values()))).otherwise(pl.lit("Other prompts"))
    dots = DotPlot(["element"], "share", "Drawings that show it", series=where, form=as_percent)
    caption = "The commonest scenery, on the famous prompt and on the others, with 95% intervals."
    dots.draw(figures, "top_elements", caption, tables["top_elements"])
    draw_contact_sheets(figures, tables["drawings"].with_columns(is_target=first & second), drawings.parent)


def _cells(figures: Figures, cells: pl.DataFrame) -> None:
    scored = cells.drop_nulls("mean")
    stride = len(scored) // (MOST_ROWS - 1) + 1
    which = "All prompts" if stride == 1 else f"One prompt in {stride}"
    shown = scored.filter(pl.col("is_target") | (pl.int_range(pl.len()) % stride == 0))
    dots = DotPlot(LEVELS, "mean", "Mean score", suffix=RANK, marked="is_target")
    dots.draw(figures, "cell_ranking", f"{which}, from best to worst, {KEY}, and = a tie.", shown)

    # Levels are ordered by their means. The page can grow downwards, so more levels give the rows.
    down, across = sorted(LEVELS, key=lambda level: -cells[level].n_unique())
    order = [key for level in (down, across) for key in (-pl.mean("mean").round(9).over(level), level)]
    caption = "The mean score of each prompt, over all models. The famous one is framed."
    shades = HeatMap(down, across, "mean", "Mean score", decimal, framed="is_target")
    shades.draw(figures, "heat_map", caption, cells.sort(order, nulls_last=True))
