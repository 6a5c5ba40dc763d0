"""From checks to scores, ranks and claims. A check without a score counts as neither 0 nor 1."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from benchproof.checks.claims import Standing
from benchproof.checks.comparison import Board, boards_in
from benchproof.core.data import Data
from benchproof.core.results import Row, Tables
from benchproof.files.tables import table_of
from benchproof.sources import own

UNDECIDED = "undecided checks counted either way"
BOARD = ["task", "scorer"]
ENTRY = ["model", *BOARD]
SCORE, WEIGHT = pl.col("score"), pl.col("weight")
# Where a call failed, the model's or the judge's, the item has no score: its exact checks would flatter it.
COMPLETE = ~pl.col("status").is_in(["missing", "scorer_failed"]).any()


def _weighted(score: pl.Expr) -> pl.Expr:
    # Rounded, since the order of a sum must not break a tie.
    return ((score * WEIGHT).sum() / WEIGHT.filter(score.is_not_null()).sum()).fill_nan(None).round(12)


def item_scores(checks: pl.DataFrame) -> pl.DataFrame:
    """An item is the mean of its decided checks. The bounds put the undecided ones at 0 and at 1."""
    return checks.group_by(*ENTRY, "item", maintain_order=True).agg(
        score=pl.when(COMPLETE).then(_weighted(SCORE)),
        score_min=pl.when(COMPLETE).then(_weighted(SCORE.fill_null(0))),
        score_max=pl.when(COMPLETE).then(_weighted(SCORE.fill_null(1))),
        abstained=(pl.col("status") == "abstained").sum(),
        scorer_failed=(pl.col("status") == "scorer_failed").sum(),
    )


def board_of(items: pl.DataFrame, score: str = "score") -> Board:
    """From `item_scores` of one task and scorer."""
    rows = items.select("task", "model", "item", score=score, sample=0, status=_status(score))
    return next(boards_in(own.data_of(rows.sort("model", "item"), (0, 1))))


def standing_of(items: pl.DataFrame, others: Sequence[pl.DataFrame] = ()) -> Standing:
    """A lead must hold whatever the undecided checks are, and no other sound scorer may show the reverse."""
    board = board_of(items)
    standing, leads = board.standing, board.standing.leads
    readings = dict(standing.readings)
    if items["abstained"].sum():
        readings[UNDECIDED] = board.at_worst(
            leads, board_of(items, "score_min"), board_of(items, "score_max")
        )
    for other in others:
        if (rival := standing_of(other)).models == standing.models:
            readings[f"{other['scorer'][0]} as the scorer"] = leads.overruled(rival.leads, rival.holds)
    return replace(standing, readings=readings)


def summary(checks: pl.DataFrame) -> pl.DataFrame:
    def rows(items: pl.DataFrame) -> Iterator[Row]:
        counts = items.group_by(ENTRY).agg(
            pl.col("score_min", "score_max").mean().round(10),
            pl.col("abstained", "scorer_failed").sum(),
            missing=SCORE.null_count(),
        )
        return board_of(items).table.join(counts, ["task", "model"]).iter_rows(named=True)

    boards = item_scores(checks).partition_by(BOARD)
    return table_of("director/summary", (row for items in boards for row in rows(items))).sort(
        *BOARD, "model"
    )


def points_lost(checks: pl.DataFrame) -> pl.DataFrame:
    """What each kind of sub-check cost, in points of 100. A model's rows add up to 100 x (1 - score)."""
    share = WEIGHT / WEIGHT.filter(SCORE.is_not_null()).sum().over(*ENTRY, "item")
    return (
        checks.filter(COMPLETE.over(*ENTRY, "item"))
        .with_columns(
            lost=100
            * (1 - SCORE)
            * share
            / pl.col("item").filter(SCORE.is_not_null()).n_unique().over(ENTRY),
            check=pl.col("check").str.split(":").list.first(),
        )
        .group_by(*ENTRY, "check")
        .agg(
            rows=pl.len(),
            failed=(SCORE == 0).sum(),
            undecided=SCORE.null_count(),
            points_lost=pl.when(SCORE.count() > 0).then(pl.col("lost").sum().round(10)),
        )
        .sort(*BOARD, "model", "check")
    )


def import_director(tables: Tables, scorer: str) -> Data:
    """An item's score under each scorer is a grade. Those of `scorer` give the runs' scores."""
    said = tables["answers"].unique(["model", "item"], keep="first").select("model", "item", "answer")
    rows = item_scores(tables["checks"]).join(said, ["model", "item"], "left", maintain_order="left")
    check = pl.col("scorer").replace(scorer, own.SCORE)
    return own.data_of(rows.with_columns(check=check, sample=0, status=_status("score")), (0, 1))


def _status(score: str) -> pl.Expr:
    return pl.when(pl.col(score).is_null()).then(pl.lit("error")).otherwise(pl.lit("ok"))
