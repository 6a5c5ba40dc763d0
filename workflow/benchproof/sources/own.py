"""A study's own answers, or a user's table of scores, as the core tables."""

from dataclasses import replace

import polars as pl

from benchproof.core.data import ANSWER, JUDGE, PANEL, RUN, Data
from benchproof.sources.frames import GRADED
from benchproof.sources.tables import normalised

TOOL = "benchproof"
SCORE = "score"  # the check that gives a run's score


def data_of(rows: pl.DataFrame, scale: tuple[float, float]) -> Data:
    """From a row for each grade, with any columns of `frames.GRADED`. `status` is the answer's too."""
    defaults = {"check": SCORE, "rerun": 0}
    rows = rows.with_columns(
        pl.lit(value).alias(name) for name, value in defaults.items() if name not in rows
    )
    rows = pl.concat([pl.DataFrame(schema=GRADED), rows], how="diagonal_relaxed").cast(pl.Schema(GRADED))
    rows = rows.sort(pl.col("check") != SCORE, maintain_order=True).with_columns(
        answer_status=pl.coalesce("answer_status", "status")
    )
    runs = (
        rows.filter(check=SCORE)
        .group_by(RUN, maintain_order=True)
        .agg(rows_expected=pl.len(), rows_found=pl.len())
        .with_columns(
            pl.lit(value).alias(name)
            for name, value in {
                **{"tool": TOOL, "check": SCORE, "reducer": "mean", "aggregation": "mean"},
                **{"higher_is_better": True, "scale_low": scale[0], "scale_high": scale[1]},
            }.items()
        )
    )
    runs = pl.concat([Data().runs, runs], how="diagonal_relaxed").cast(Data().runs.schema)
    return replace(normalised(runs, rows), simulated="simulated" in rows and rows["simulated"].any())


def with_panel(rows: pl.DataFrame) -> pl.DataFrame:
    """Where several judges grade one answer, each gives a check, and their mean is the score."""
    if rows["judge"].n_unique() == 1 or not rows.select(ANSWER).is_duplicated().any():
        return rows
    # A harsh judge's absence must not raise a score.
    score, mean = pl.col("score"), pl.col("score").mean()
    level = rows.with_columns(apart=pl.when(score.count().over(ANSWER) > 1).then(score - mean.over(ANSWER)))
    level = level.with_columns(level=score - pl.mean("apart").over("task", "judge").fill_null(0))
    panel = level.with_columns(
        score=pl.mean("level").over(ANSWER).clip(score.min().over("task"), score.max().over("task")).round(9),
        has_none=score.is_null(),
    )
    panel = panel.sort("has_none", maintain_order=True).unique(ANSWER, keep="first", maintain_order=True)
    panel = panel.select(rows.columns).with_columns(
        judge=pl.lit(PANEL), check=pl.lit(SCORE), tool_score="score"
    )
    return pl.concat([panel, rows.with_columns(check=JUDGE + pl.col("judge").fill_null("unnamed"))])
