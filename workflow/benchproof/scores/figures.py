"""The leaderboard as a figure."""

import polars as pl

from benchproof.core.data import UNNAMED_TASK
from benchproof.core.results import Tables
from benchproof.report.dot_plot import DotPlot, as_percent
from benchproof.report.figures import Figures

METHODS = {"raw": "By the grader", "labelled": "Corrected by the labels"}


def draw_figures(figures: Figures, tables: Tables) -> None:
    """Each task has an axis of its own, since each may have its own scale."""
    scored = tables["leaderboard"].drop_nulls("score")
    scored = scored.sort(
        pl.col("task").cast(pl.Enum(scored["task"].unique(maintain_order=True))),
        pl.col("method") == "raw",
        maintain_order=True,
    )
    in_shares = scored.select(((pl.col("ci_low") >= 0) & (pl.col("ci_high") <= 1)).all()).item()
    differs = pl.when(pl.col("note").is_not_null()).then("tool_score")
    task = pl.col("task").replace(UNNAMED_TASK, "Overall")
    DotPlot(
        ["model"],
        "score",
        "Score",
        series=pl.col("method").replace(METHODS) if scored["method"].n_unique() > 1 else None,
        beside={"The tool's own figure": differs} if scored["note"].count() else {},
        panel=pl.when("higher_is_better").then(task).otherwise(task + " (lower is better)"),
        stacked=True,
        form=as_percent if in_shares else None,
        limits=(0, 1) if in_shares else None,
    ).draw(figures, "leaderboard", "Each model's score, with a 95% interval.", scored)
