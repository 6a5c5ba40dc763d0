"""From checks to the core tables, and so to the shared boards. An undecided check is neither 0 nor 1."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from benchproof.checks.claims import Standing
from benchproof.checks.comparison import Board, boards_in
from benchproof.core.data import Data
from benchproof.core.results import Result, Tables
from benchproof.director.config import WORD_MATCHERS
from benchproof.files.tables import table_of
from benchproof.sources import own

UNDECIDED = "undecided checks counted either way"
MOST_FAILED = 0.2  # calls for each item with a score, above which a scorer is the last choice
ENTRY = ["model", "task", "scorer"]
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


def with_prompts(rows: pl.DataFrame, suite: pl.DataFrame) -> pl.DataFrame:
    """So that the copies of an item count as one cluster."""
    return rows.join(suite.select("item", "prompt").unique("item"), "item", "left", maintain_order="left")


def _data(items: pl.DataFrame) -> Data:
    status = pl.when(SCORE.is_null()).then(pl.lit("error")).otherwise(pl.lit("ok"))
    return own.data_of(items.with_columns(sample=0, status=status), (0, 1))


def at_fault(result: Result) -> set[str]:
    return {verdict.subject for verdict in result.verdicts if verdict.outcome == "fault"}


def lead_scorer(tables: Tables, result: Result, scorers: Sequence[str]) -> str:
    """The one that the answer rests on: the most accurate on the labels, or else the soundest."""

    def merit(scorer: str) -> tuple[float, ...]:
        board = tables["summary"].filter(scorer=scorer)
        return (
            board["scorer_failed"].sum() <= MOST_FAILED * float(board["items"].sum()),
            scorer != "keyword",
            float(tables["scorer_accuracy"].filter(scorer=scorer)["accuracy"].sum()),
            scorer not in WORD_MATCHERS,
            scorer not in at_fault(result),
            -int(board["abstained"].sum()),
        )

    return max(reversed(scorers), key=merit, default="")


def import_director(tables: Tables, findings: Path, scorers: list[str]) -> Data:
    """An item's score under each scorer is a grade. Those of the lead scorer give the runs' scores."""
    scorer = lead_scorer(tables, Result.load(findings), scorers)
    said = tables["answers"].unique(["model", "item"], keep="first").select("model", "item", "answer")
    items = item_scores(tables["checks"]).join(said, ["model", "item"], "left", maintain_order="left")
    return _data(items.with_columns(check=pl.col("scorer").replace(scorer, own.SCORE)))


def boards_of(items: pl.DataFrame, score: str = "score") -> list[Board]:
    """One for each task, from the `item_scores` of one scorer."""
    rows = items.select("task", "model", "item", "^prompt$", score=score)
    return [*boards_in(_data(rows.sort("model", "item")))]


def ranked(items: pl.DataFrame, others: Sequence[pl.DataFrame] = ()) -> tuple[Board, Standing]:
    """On one task. A lead must hold whatever the undecided checks are, and no other scorer may reverse it."""
    (board,) = boards_of(items)
    readings, leads = dict(board.standing.readings), board.standing.leads
    if items["abstained"].sum():
        (lowest,), (highest,) = boards_of(items, "score_min"), boards_of(items, "score_max")
        readings[UNDECIDED] = board.at_worst(leads, lowest, highest)
    for other in others:
        if (rival := ranked(other)[1]).models == board.standing.models:
            readings[f"{other['scorer'][0]} as the scorer"] = leads.overruled(rival.leads, rival.holds)
    return board, replace(board.standing, readings=readings)


def summary(checks: pl.DataFrame, suite: pl.DataFrame) -> pl.DataFrame:
    rows = []
    for items in with_prompts(item_scores(checks), suite).partition_by("scorer"):
        counts = items.group_by(ENTRY).agg(
            pl.col("score_min", "score_max").mean().round(10),
            pl.col("abstained", "scorer_failed").sum(),
            missing=SCORE.null_count(),
        )
        for board in boards_of(items):
            rows += board.table.join(counts, ["task", "model"]).rows(named=True)
    return table_of("director/summary", rows).sort("task", "scorer", "model")


def points_lost(checks: pl.DataFrame) -> pl.DataFrame:
    """What each kind of sub-check cost, in points of 100. A model's rows add up to 100 x (1 - score)."""
    share = WEIGHT / WEIGHT.filter(SCORE.is_not_null()).sum().over(*ENTRY, "item")
    items = pl.col("item").filter(SCORE.is_not_null()).n_unique().over(ENTRY)
    return (
        checks.filter(COMPLETE.over(*ENTRY, "item"))
        .with_columns(pl.col("check").str.split(":").list.first(), lost=100 * (1 - SCORE) * share / items)
        .group_by(*ENTRY, "check")
        .agg(
            rows=pl.len(),
            failed=(SCORE == 0).sum(),
            undecided=SCORE.null_count(),
            points_lost=pl.when(SCORE.count() > 0).then(pl.col("lost").sum().round(10)),
        )
        .sort("task", "scorer", "model", "check")
    )
