"""Audit the scorers: against labels, against each other, and by the rankings that they give."""

from itertools import combinations

import polars as pl

from benchproof.director import leaderboard
from benchproof.stats.intervals import with_rate

SCORE = pl.col("score")
# The columns that name one check of one answer.
PLACE = ["task", "model", "item", "check"]
PAIR = ["task", "model_a", "model_b"]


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
    return (
        checks.filter((SCORE.min() < SCORE.max()).over(PLACE))
        .select(*PLACE, "scorer", "score", "status", "evidence", "target", "text")
        .sort(*PLACE, "scorer")
    )


def reversals(checks: pl.DataFrame) -> pl.DataFrame:
    """Two models that one scorer ranks one way and another scorer the other way, or level.

    Only checks that both scorers decide for both models count: a scorer that abstains on the hard checks,
    or whose calls failed, has marked another test. A change is `established` when each order passes its
    paired test; otherwise other items might not show it.
    """
    decided = leaderboard.decided(checks)
    pairs = combinations(sorted(set(decided["scorer"])), 2)
    tables = [_reversals(decided.filter(pl.col("scorer").is_in(two))) for two in pairs]
    return pl.concat(tables or [_reversals(decided.clear())]).sort(*PAIR, "scorer", "scorer_other")


def _reversals(of_two_scorers: pl.DataFrame) -> pl.DataFrame:
    shared = of_two_scorers.filter(pl.len().over(PLACE) == 2)
    gaps = leaderboard.comparisons(shared).select(*PAIR, "scorer", "outcome", gap="difference")
    gap, other_gap = pl.col("gap"), pl.col("gap_other")
    outcomes = pl.concat_list("outcome", "outcome_other").list
    return (
        gaps.join(gaps, on=PAIR, suffix="_other")
        .filter(pl.col("scorer") < pl.col("scorer_other"), gap.sign() != other_gap.sign())
        .select(
            *PAIR,
            *("scorer", "gap", "scorer_other", "gap_other"),
            change=pl.when(gap * other_gap < 0).then(pl.lit("reversed")).otherwise(pl.lit("tied_by_one")),
            established=outcomes.contains("a_ahead") & outcomes.contains("b_ahead"),
        )
    )
