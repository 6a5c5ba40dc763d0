"""A task's scores and claims, corrected by people's labels on some of the answers."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from benchproof.checks.claims import BY_LABELS, Leads, Standing
from benchproof.checks.comparison import FAILURES, Board
from benchproof.stats.bounded import Interval
from benchproof.stats.stratified import post_stratified

FEWEST_LABELS = 5  # for a model's score to be corrected


class CorrectedBoard(NamedTuple):
    scores: Interval  # NaN for a model with too few labels
    standing: Standing
    labels: pl.Series  # how many each model has

    @property
    def reaches_all(self) -> bool:
        return bool(np.array_equal(np.isfinite(self.scores.value), np.isfinite(self.standing.reported)))

    def table(self, board: Board) -> pl.DataFrame:
        value, low, high = self.scores
        about = board.table.select("task", "model", "items", "tool_score", "metric", "higher_is_better")
        table = about.with_columns(
            method=pl.lit("labelled"), answers=self.labels, score=value, ci_low=low, ci_high=high
        )
        return table.hstack(self.standing.ranks()).fill_nan(None).drop_nulls("score")


def corrected(board: Board, looks: int = 1) -> CorrectedBoard | None:
    """None without labels, or where a score is no mean of the grades."""
    rows, raw = board.answers.drop_nulls("score"), board.standing
    is_mean = board.runs["reducer"][0] == "mean" and board.aggregation in ("mean", "groups")
    if not is_mean or not rows["label"].count():
        return None
    counts = dict(rows.group_by("model").agg(pl.col("label").count()).rows())
    labels = pl.Series([counts.get(model, 0) for model in raw.models], dtype=pl.Int64)
    if not (enough := labels.to_numpy() >= FEWEST_LABELS).any():
        return None
    if rows["label"].has_nulls():
        scores, leads = _estimated(board, rows)
    else:
        whole, looks = Board(board.runs, board.answers.with_columns(score="label")), 1
        scores = Interval(*whole.table["score", "ci_low", "ci_high"].to_numpy().T)
        leads = whole.standing.leads
    scores = Interval(*np.where(enough, scores, np.nan))
    leads = Leads(*np.where(enough & enough[:, None], leads, np.nan)).after(looks)
    scale, is_rising = board.scale, board.runs["higher_is_better"][0]
    good = scores.value - scale.low if is_rising else scale.high - scores.value
    lost = board.table["left_out"] / (board.table["left_out"] + board.table["answers"])
    standing = replace(
        raw,
        merit=scores.value * (1 if is_rising else -1),
        leads=leads,
        readings={FAILURES: leads.at_worst(good, lost.to_numpy(), scale.span)},
        basis=BY_LABELS,
        before=raw.leads,
    )
    return CorrectedBoard(scores, standing, labels)


def _estimated(board: Board, rows: pl.DataFrame) -> tuple[Interval, Leads]:
    scale, models = board.scale, board.runs["model"]
    weight = 1 / pl.len().over("model", "item")
    if board.aggregation == "groups":
        weight /= pl.col("item").n_unique().over("model", "stratum")
    # In a group, a task with labels enough stands alone. So does one that they plainly left out, as graded.
    labels = pl.col("label").count()
    had, due = labels.over("stratum"), pl.len().over("stratum") * labels / pl.len()
    is_left_out = (had == 0) & (due >= 2 * FEWEST_LABELS)
    part = pl.when(is_left_out | (had >= 4 * FEWEST_LABELS * len(models))).then("stratum").rank("dense")
    score, label = (pl.col("score"), pl.when(is_left_out).then("score").otherwise("label"))
    columns = rows.select(
        score=(score - scale.low) / scale.span,
        label=(label - scale.low) / scale.span,
        weight=weight,
        cluster=pl.coalesce("cluster", "item").rank("dense").cast(pl.Int64) - 1,
        part=part.fill_null(0).cast(pl.Int64),
        column=pl.col("model").cast(pl.Enum(models)).to_physical().cast(pl.Int64),
    )
    shares, low, high = post_stratified(
        **{each.name: each.to_numpy() for each in columns}, columns=len(models)
    )
    sign = 1 if board.runs["higher_is_better"][0] else -1
    value, least, p = Leads.between(replace(shares, value=sign * shares.value))
    ends = (scale.low + scale.span * each for each in (shares.value, low, high))
    return Interval(*ends), Leads(value * scale.span, least * scale.span, p)
