"""The step that draws the checks on the judges: one figure for each check that has data."""

from typing import NamedTuple

import polars as pl

from benchproof.core.results import Tables
from benchproof.report.dot_plot import DotPlot, as_percent
from benchproof.report.figures import Figures

EVERY_ROW = pl.lit(True)


class Check(NamedTuple):
    axis: str
    item: pl.Expr  # what a row names beside its judge
    value: str
    flawless: float
    chosen: pl.Expr = EVERY_ROW


# By table, which also names the figure.
CHECKS = {
    "judge_agreement": Check(
        "Agreement (ICC)",
        pl.col("other_judge").fill_null("its repeats"),
        "icc",
        1,
        pl.col("measure") == "score",
    ),
    "judge_ceiling": Check(
        "At the top of the scale", pl.col("measure").str.replace_all("_", " "), "share", 0
    ),
    "judge_preferences": Check("Favour to own family", pl.col("model"), "estimate", 0, pl.col("own_family")),
    "mirror_changes": Check("Change in the mirror", pl.col("contrast"), "estimate", 0),
    "known_answers": Check("Planted defects found", pl.lit("control twins"), "share_lower", 1),
}


def plot_judges(tables: Tables, figures: Figures) -> None:
    for name in [name for name in CHECKS if name in tables]:
        axis, item, value, flawless, chosen = CHECKS[name]
        form, limits = (as_percent, (0, 1)) if value.startswith("share") else (None, None)
        rows = tables[name].filter(chosen).drop_nulls(value).sort("judge", maintain_order=True)
        plot = DotPlot(
            ["judge", item], value, axis, guides={"A flawless judge": flawless}, form=form, limits=limits
        )
        plot.draw(figures, name, f"{axis}, with 95% intervals.", rows)
