"""The step that draws the checks on the judges: one figure for each check that has data."""

from typing import NamedTuple

import polars as pl
from matplotlib.ticker import PercentFormatter

from benchproof.core.results import Tables
from benchproof.report.dot_plot import dot_plot, pair_label, text_lines
from benchproof.report.figures import GREY, Figures

MOST_ROWS = 40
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
    for name, check in CHECKS.items():
        if name in tables and len(rows := tables[name].filter(check.chosen).drop_nulls(check.value)):
            _plot(figures, name, check, rows.sort("judge", maintain_order=True))


def _plot(figures: Figures, name: str, check: Check, rows: pl.DataFrame) -> None:
    caption = f"{check.axis}, with 95% intervals. The dashed line is where a flawless judge would lie."
    if len(rows) > MOST_ROWS:
        caption += f" The first {MOST_ROWS} of {len(rows)} rows are shown."
    shown = rows.head(MOST_ROWS)
    labels = [pair_label(figures, names, 0.5) for names in shown.select("judge", item=check.item).rows()]
    with figures.draw(name, caption, rows, figures.lines(text_lines(labels) + 5)) as figure:
        axes = figure.subplots()
        dot_plot(axes, shown, check.value, labels, pl.repeat(False, len(shown), eager=True))
        axes.axvline(check.flawless, color=GREY, linestyle="--", linewidth=0.7, zorder=1)
        axes.set_xlabel(figures.label(check.axis, 0.45))
        if check.value.startswith("share"):
            axes.set_xlim(-0.03, 1.03)
            axes.xaxis.set_major_formatter(PercentFormatter(1))
