"""What a log's failures, scored as wrong answers, do to each model's score and rank."""

import polars as pl

from benchproof.director.rebuilt import AGREES, GIVEN
from benchproof.logs.frames import OVERALL

BOARD = ["task", "scorer"]
FAILURES = ("grader_failed", "error", "unreadable")


def effects(logged: pl.DataFrame) -> pl.DataFrame:
    """Both scores are means over items of the mean over repeats, as the tools take them."""
    counted_wrong = (pl.col("status") != "ok") & (pl.col("tool_score") == 0)
    scores = pl.col("tool_score", "score")
    return (
        logged.group_by(*BOARD, "model", "item", maintain_order=True)
        .agg(
            scores.mean(),
            *((counted_wrong & (pl.col("status") == status)).sum().alias(status) for status in FAILURES),
            grades=pl.len(),
            left_out=pl.col("tool_score").null_count(),
        )
        .group_by(*BOARD, "model")
        .agg(pl.col("grades", *FAILURES, "left_out").sum(), scores.mean().round(10))
        .with_columns(
            tool_rank=_rank("tool_score"),
            rank=_rank("score"),
        )
        .sort(*BOARD, "model")
    )


def _rank(score: str) -> pl.Expr:
    """Among the models that have both scores, so that one with no grades cannot move the others."""
    has_both = pl.col("score").is_not_null() & pl.col("tool_score").is_not_null()
    return pl.when(has_both).then(score).rank("min", descending=True).over(BOARD)


def reproduction(logged: pl.DataFrame) -> pl.DataFrame:
    return (
        logged.filter(pl.col("scorer") != OVERALL)
        .group_by(BOARD)
        .agg(
            pl.col("judge").drop_nulls().unique().sort().str.join(", "),
            grades=GIVEN.count(),
            criteria=((pl.col("kind") == "criterion") & pl.col("score").is_not_null()).sum(),
            rebuilt=pl.col("rebuilt").count(),
            reproduced=AGREES.sum(),
        )
        .sort(BOARD)
    )
