"""The leaderboard as a figure."""

import polars as pl

from benchproof.core.results import Tables
from benchproof.report.dot_plot import DotPlot, as_percent
from benchproof.report.figures import Figures


def draw_figures(figures: Figures, tables: Tables) -> None:
    """Each task has an axis of its own, since each may have its own scale."""
    scored = tables["leaderboard"].drop_nulls("score")
    in_shares = scored.select(((pl.col("ci_low") >= 0) & (pl.col("ci_high") <= 1)).all()).item()
    differs = pl.when(pl.col("note").is_not_null()).then("tool_score")
    DotPlot(
        ["model"],
        "score",
        "Score",
        beside={"The tool's own figure": differs} if scored["note"].count() else {},
        panel=pl.when("higher_is_better").then("task").otherwise(pl.col("task") + " (lower is better)"),
        stacked=True,
        form=as_percent if in_shares else None,
        limits=(0, 1) if in_shares else None,
    ).draw(figures, "leaderboard", "Each model's score, with a 95% interval.", scored)
