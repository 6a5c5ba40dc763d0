"""Audit the scorers: against labels, against each other, and by the rankings that they give."""

import polars as pl

from benchproof.director.uncertainty import with_rate

SCORE = pl.col("score")


def accuracy(rulings: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    """Accuracy is over all rows ruled on, so abstaining cannot raise it. A failed call is not a row."""
    ruled = pl.col("status") != "scorer_failed"
    table = (
        rulings.group_by(by)
        .agg(
            rows=ruled.sum(),
            correct=(pl.col("expected") == SCORE).sum(),
            abstained=(pl.col("status") == "abstained").sum(),
            false_fails=(pl.col("expected") > SCORE).sum(),
            false_passes=(pl.col("expected") < SCORE).sum(),
            scorer_failed=(~ruled).sum(),
        )
        .sort(by)
    )
    correct, rows = pl.col("correct"), pl.col("rows")
    return with_rate(table, "correct", "rows", "accuracy").with_columns(
        accuracy_when_decided=(correct / (rows - pl.col("abstained"))).fill_nan(None)
    )


def disputes(checks: pl.DataFrame) -> pl.DataFrame:
    """Every scorer's ruling on each check that one scorer passed and another failed."""
    place = ["task", "model", "item", "check"]
    return (
        checks.filter((SCORE.min() < SCORE.max()).over(place))
        .select(*place, "scorer", "score", "status", "evidence", "target", "text")
        .sort(*place, "scorer")
    )


def reversals(summary: pl.DataFrame, comparisons: pl.DataFrame) -> pl.DataFrame:
    """Two models that one scorer ranks one way and another scorer the other way, or level.

    It is `established` when each order passes its paired test; otherwise other items might not show it.
    """
    # A judge whose calls failed has scored other items than the rest, which says nothing about its rubric.
    scores = summary.filter(scorer_failed=0).drop_nulls("score").select("task", "scorer", "model", "score")
    pair = ["task", "model_a", "model_b"]
    gaps = (
        scores.join(scores, on=["task", "scorer"], suffix="_b")
        .filter(pl.col("model") < pl.col("model_b"))
        .select("task", "scorer", "model_b", model_a="model", gap=SCORE - pl.col("score_b"))
        .join(comparisons.select(*pair, "scorer", "outcome"), on=[*pair, "scorer"], how="left")
    )
    gap, other_gap = pl.col("gap"), pl.col("gap_other")
    outcomes = pl.concat_list("outcome", "outcome_other").list
    return (
        gaps.join(gaps, on=pair, suffix="_other")
        .filter(pl.col("scorer") < pl.col("scorer_other"), gap.sign() != other_gap.sign())
        .select(
            *pair,
            *("scorer", "gap", "scorer_other", "gap_other"),
            change=pl.when(gap * other_gap < 0).then(pl.lit("reversed")).otherwise(pl.lit("tied_by_one")),
            established=outcomes.contains("a_ahead") & outcomes.contains("b_ahead"),
        )
        .sort(*pair, "scorer", "scorer_other")
    )
