"""Audit the scorers: against labels, against each other, and by the rankings that they give."""

from itertools import combinations

import numpy as np
import polars as pl

from benchproof.director import leaderboard
from benchproof.files.tables import table_of
from benchproof.stats.bounded import ALPHA
from benchproof.stats.grouped import with_rate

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
            commonest=pl.col("expected").filter(ruled).unique_counts().max() / ruled.sum(),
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

    Only checks that both scorers decide count: a scorer that abstains on the hard checks, or whose calls
    failed, has marked another test. `holding` counts the two orders that pass their paired test.
    """
    decided, found = leaderboard.decided(checks), [table_of("director/rank_changes")]
    for two in combinations(sorted(set(decided["scorer"])), 2):
        shared = decided.filter(pl.col("scorer").is_in(two)).filter(pl.len().over(PLACE) == 2)
        disputed = shared.filter((SCORE.min() < SCORE.max()).over(PLACE).any().over("task"))
        found += [_reversals(items, two) for items in leaderboard.item_scores(disputed).partition_by("task")]
    return pl.concat(found).sort(*PAIR, "scorer", "scorer_other")


def _reversals(items: pl.DataFrame, scorers: tuple[str, str]) -> pl.DataFrame:
    one, other = (leaderboard.board_of(items.filter(scorer=name)).standing for name in scorers)
    rows = []
    for a, b in combinations(range(len(one.models)), 2):
        gaps = np.array([one.leads.value[a, b], other.leads.value[a, b]])
        if abs(np.sign(gaps[0]) - np.sign(gaps[1])) > 0:
            holding = sum(int(each.leads.p_adjusted[a, b] <= ALPHA) for each in (one, other))
            change = "reversed" if gaps.prod() < 0 else "tied_by_one"
            rows.append(
                (
                    one.task,
                    one.models[a],
                    one.models[b],
                    scorers[0],
                    gaps[0],
                    scorers[1],
                    gaps[1],
                    change,
                    holding == 2,
                    holding,
                )
            )
    return table_of("director/rank_changes", rows)
