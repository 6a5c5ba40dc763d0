"""A task's scores and claims, corrected by people's labels on some of the answers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from benchproof.checks.claims import BY_LABELS, SKIPS, Leads, Standing
from benchproof.checks.comparison import FAILURES, Board
from benchproof.core.data import CLUSTER, NO_ROUNDS, Rounds
from benchproof.core.scale import Scale
from benchproof.stats.bounded import Interval
from benchproof.stats.grouped import floats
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
        ranks = self.standing.ranks().select(pl.when(self.reaches_all).then(pl.all()))
        return table.hstack(ranks).fill_nan(None).drop_nulls("score")


def corrected(board: Board, rounds: Rounds = NO_ROUNDS) -> CorrectedBoard | None:
    """None without labels, or where a score is no mean of the grades."""
    rows, raw = board.answers.drop_nulls("score"), board.standing
    is_mean = board.runs["reducer"][0] == "mean" and board.aggregation in ("mean", "groups")
    if not is_mean or not rows["label"].count():
        return None
    counts = dict(rows.group_by("model").agg(pl.col("label").count()).rows())
    labels = pl.Series([counts.get(model, 0) for model in raw.models], dtype=pl.Int64)
    if not (enough := labels.to_numpy() >= FEWEST_LABELS).any():
        return None
    scale, is_rising = board.scale, board.runs["higher_is_better"][0]
    sign = 1 if is_rising else -1
    tasks = {board.task, *rows["stratum"].unique()}
    shares = [rounds.unknown(*each, tasks) for each in zip(raw.models, labels, strict=True)]
    outdated, skipped = np.transpose(shares) * rows["label"].has_nulls()
    if rows["label"].has_nulls():
        scores, leads = estimated(rows, raw.models, scale, is_rising, board.aggregation == "groups")
        leads = leads.at_worst(board.above_worst(sign * scores.value), outdated, scale.span)
        leads = leads.after(rounds.looks)
        scores = scores.allowing_for(outdated, scale).allowing_for(skipped, scale)
    else:
        whole = Board(board.runs, board.answers.with_columns(score="label", judge=None, panel=None))
        scores = Interval(*whole.table["score", "ci_low", "ci_high"].to_numpy().T)
        leads = whole.standing.leads
    if not (enough := enough & np.isfinite(scores.low)).any():  # Labels in one cluster give no interval.
        return None
    scores = Interval(*np.where(enough, scores, np.nan))
    leads = Leads(*np.where(enough & enough[:, None], leads, np.nan))
    merit = sign * scores.value
    standing = replace(raw, merit=merit, leads=leads, basis=BY_LABELS, before=raw.leads)
    failed = pl.col("left_out") + (pl.col("rows_expected") - pl.col("rows_found")).clip(0)
    lost = floats(board.table, failed / (failed + pl.col("answers")))
    at_worst = partial(leads.at_worst, board.above_worst(merit), span=scale.span)
    readings = {FAILURES: at_worst(lost), SKIPS: at_worst(skipped)}
    return CorrectedBoard(scores, replace(standing, readings=readings), labels)


def is_left_out(column: str) -> pl.Expr:
    """Whether the rows with this value have no label, though their fair share is too many to miss by luck."""
    labels = pl.col("label").count()
    return (labels.over(column) == 0) & (pl.len().over(column) * labels / pl.len() >= 2 * FEWEST_LABELS)


def part_of(task: str) -> pl.Expr:
    """A code for each task that has labels enough to stand alone, or that was left out. The rest share 0."""
    enough = pl.col("label").count().over(task) >= 4 * FEWEST_LABELS * pl.col("model").n_unique()
    return pl.when(enough | is_left_out(task)).then(task).rank("dense").fill_null(0).cast(pl.Int64)


def estimated(
    rows: pl.DataFrame, models: Sequence[str], scale: Scale, is_rising: bool, in_groups: bool = False
) -> tuple[Interval, Leads]:
    """From scored answers, some with a label. `in_groups`, each stratum counts alike."""
    weight = 1 / pl.len().over("model", "item")
    if in_groups:
        weight /= pl.col("item").n_unique().over("model", "stratum")
    # A task that the labels left out counts as it was graded.
    score, label = pl.col("score"), pl.when(is_left_out("stratum")).then("score").otherwise("label")
    columns = rows.select(
        score=(score - scale.low) / scale.span,
        label=(label - scale.low) / scale.span,
        weight=weight,
        item=pl.col("item").rank("dense").cast(pl.Int64),
        cluster=CLUSTER.rank("dense").cast(pl.Int64) - 1,
        part=part_of("stratum"),
        column=pl.col("model").cast(pl.Enum(models)).to_physical().cast(pl.Int64),
    )
    shares, low, high = post_stratified(
        **{each.name: each.to_numpy() for each in columns}, columns=len(models)
    )
    value, least, p = Leads.between(replace(shares, value=shares.value * (1 if is_rising else -1)))
    ends = (scale.low + scale.span * each for each in (shares.value, low, high))
    return Interval(*ends), Leads(value * scale.span, least * scale.span, p)
