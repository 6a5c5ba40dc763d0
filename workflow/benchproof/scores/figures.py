"""The leaderboard as a figure."""

import polars as pl
from matplotlib.ticker import PercentFormatter

from benchproof.core.results import Tables
from benchproof.core.scale import Scale
from benchproof.report.dot_plot import clipped, dot_plot, text_lines
from benchproof.report.figures import VERMILION, Figures

MOST_TASKS, MOST_MODELS = 6, 40


def draw_figures(figures: Figures, tables: Tables) -> None:
    """Each task has an axis of its own, since each may have its own scale."""
    scored = tables["leaderboard"].drop_nulls("score")
    boards = [board.head(MOST_MODELS) for board in scored.partition_by("task")[:MOST_TASKS]]
    if not boards:
        return
    table = pl.concat(boards)
    caption = "Each model's score, with a 95% interval."
    if table["note"].count():
        caption += " A cross marks the tool's own figure, where that differs."
    if table.height < scored.height:
        caption += f" These are {table.height} of the {scored.height:,} rows of leaderboard.csv."
    labels = [[clipped(figures.label(model, 0.4)) for model in board["model"]] for board in boards]
    heights = [text_lines(each) * 1.2 + 0.5 for each in labels]
    with figures.draw(
        "leaderboard", caption, table, figures.lines(sum(heights) + 3.5 * len(boards) + 1)
    ) as figure:
        panels = figure.subplots(len(boards), squeeze=False, height_ratios=heights)[:, 0]
        for axes, board, names in zip(panels, boards, labels, strict=True):
            dot_plot(axes, board, "score", names, pl.Series([False] * board.height))
            differs = board["note"].is_not_null()
            axes.plot(
                board["tool_score"].filter(differs), differs.arg_true(), "x", color=VERMILION, markersize=5
            )
            lower = "" if board["higher_is_better"][0] else " (lower is better)"
            axes.set_title(clipped(figures.label(board["task"][0] + lower, 0.55), 2), loc="left")
            if Scale.holding(*board.select(pl.col("ci_low").min(), pl.col("ci_high").max()).row(0)).in_shares:
                axes.set_xlim(-0.04, 1.04)
                axes.xaxis.set_major_formatter(PercentFormatter(1))
