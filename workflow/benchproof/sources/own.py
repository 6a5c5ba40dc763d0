"""A study's own answers, or a user's table of scores, as the core tables."""

from dataclasses import replace

import polars as pl

from benchproof.core.data import ANSWER, JUDGE, RUN, Data, columns_of, panel_names
from benchproof.sources.frames import GRADED
from benchproof.sources.tables import normalised
from benchproof.stats.panel import panel_mean

TOOL = "benchproof"
SCORE = "score"  # the check that gives a run's score
SCORING = {"tool": TOOL, "check": SCORE, "reducer": "mean", "aggregation": "mean", "higher_is_better": True}


def data_of(rows: pl.DataFrame, scale: tuple[float, float]) -> Data:
    """From a row for each grade, with any columns of `frames.GRADED`. `status` is the answer's too."""
    rows = rows.sort(pl.col("check").ne_missing(SCORE), maintain_order=True) if "check" in rows else rows
    rows = _completed(rows, GRADED, check=SCORE, rerun=0)
    rows = rows.with_columns(answer_status=pl.coalesce("answer_status", "status"))
    runs = rows.filter(check=SCORE).group_by(RUN, maintain_order=True).len("rows_found")
    runs = runs.with_columns(rows_expected="rows_found", scale_low=scale[0], scale_high=scale[1])
    runs = _completed(runs, columns_of("runs"), **SCORING)
    return replace(normalised(runs, rows), simulated="simulated" in rows and rows["simulated"].any())


def _completed(table: pl.DataFrame, columns: dict[str, type], **defaults: object) -> pl.DataFrame:
    table = table.with_columns(pl.lit(defaults[name]).alias(name) for name in defaults if name not in table)
    return pl.concat([pl.DataFrame(schema=columns), table], how="diagonal_relaxed").cast(pl.Schema(columns))


def with_panel(rows: pl.DataFrame) -> pl.DataFrame:
    """Where several judges grade one answer, each gives a check, and their mean is the score."""
    if rows["judge"].n_unique() == 1 or not rows.select(ANSWER).is_duplicated().any():
        return rows
    panel = rows.with_columns(panel_mean(rows, "score", ANSWER, "task"), has_none=pl.col("score").is_null())
    panel = panel.sort("has_none", maintain_order=True).unique(ANSWER, keep="first", maintain_order=True)
    name = next(panel_names(set(rows["judge"].unique())))
    panel = panel.with_columns(judge=pl.lit(name), check=pl.lit(SCORE), tool_score="score")
    each = rows.with_columns(check=JUDGE + pl.col("judge").fill_null("unnamed"))
    return pl.concat([panel.select(each.columns), each])
