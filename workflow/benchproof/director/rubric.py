"""Audit the scorers: against labels, and against each other."""

import polars as pl

from benchproof.core.results import Tables
from benchproof.stats.grouped import with_rate

SCORE = pl.col("score")
# The columns that name one check of one answer.
PLACE = ["task", "model", "item", "check"]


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
            decided=SCORE.count(),
            commonest=pl.col("expected").filter(SCORE.is_not_null()).unique_counts().max() / SCORE.count(),
        )
        .sort(by)
    )
    decided = with_rate(table, "correct", "decided", "accuracy_when_decided")
    decided = decided.rename({"ci_low": "decided_low", "ci_high": "decided_high"})
    return with_rate(decided, "correct", "rows", "accuracy")


def disputes(checks: pl.DataFrame) -> pl.DataFrame:
    """Every scorer's ruling on each check that one scorer passed and another failed."""
    return (
        checks.filter((SCORE.min() < SCORE.max()).over(PLACE))
        .select(*PLACE, "scorer", "score", "status", "evidence", "target", "text")
        .sort(*PLACE, "scorer")
    )


def with_totals(tables: Tables) -> pl.DataFrame:
    """Each scorer's accuracy on all labelled checks, which its verdict gives, and then on each kind."""
    totals = tables["scorer_accuracy"].with_columns(check=pl.lit("all checks"))
    return pl.concat([totals, tables["rubric_audit"]], how="diagonal").sort("scorer", maintain_order=True)
