"""How far a new run moved from an old one: on all their paired items, by people's labels, and in parts."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from benchproof.checks.corrected import FEWEST_LABELS, estimated
from benchproof.checks.decide import stretch
from benchproof.core.data import CLUSTER, COPIES, refuse_corrections
from benchproof.core.results import Row
from benchproof.core.scale import Scale
from benchproof.scores.pairing import SCORES
from benchproof.scores.sides import ENDS, PAIRS, SIDES
from benchproof.stats.bounded import ALPHA, Sampling, bounded_mean, paired_mean
from benchproof.stats.grouped import codes
from benchproof.stats.holm import holm

MOST_CLUSTERS = 1_000
WEIGHTS = [f"weight{end}" for end in ENDS]
GAIN = pl.col("sign") * (pl.col("new") - pl.col("old"))


def whole(items: pl.DataFrame, scale: Scale, models: int) -> Row:
    """Of one of so many models, whose intervals all hold at once. `scores` has each run's own interval."""
    row, scored = _change(items, scale, ALPHA / models), _turned(items, scale).drop_nulls(SIDES)
    design = _sampling(scored)._replace(weight=scored[WEIGHTS].to_numpy().T)
    scores = bounded_mean(scored[SIDES].to_numpy().T, scale, design)
    return row | {"part": "all", "p_adjusted": min(row["p"] * models, 1), "scores": scores}


def by_labels(items: pl.DataFrame, graded: Row, scale: Scale, models: int) -> Row | None:
    """The `whole` row, corrected as a leaderboard is. None unless both runs have labels enough."""
    items = _turned(items, scale)
    old, new = (pl.col(f"labels{end}").list.mean() for end in ENDS)
    # Each judge's wins are a task, and all of them share the labels.
    item = pl.struct("item", task=pl.when(pl.col("tool_new") != PAIRS).then("task"))
    labelled = min(items.select(item.filter(each.is_not_null()).n_unique()).item() for each in (old, new))
    if labelled < FEWEST_LABELS or not (items["is_mean"] & items["is_mean_new"]).all():
        return None
    about = {"item": pl.int_range(pl.len()), "stratum": pl.col("task")}
    answers = pl.concat(
        items.drop_nulls(SIDES).select(
            "task", "cluster", **about, model=pl.lit(side), score=f"grades{end}", label=f"labels{end}"
        )
        for side, end in zip(SIDES, ENDS, strict=True)
    )
    answers = answers.explode("score", "label").drop_nulls("score")
    refuse_corrections(answers.with_columns(run="the " + pl.col("model") + " run"), "run", scale.span)
    if answers["label"].has_nulls():
        row = _corrected(answers, graded, scale, models, is_rising=items["sign"][0] > 0)
    else:
        bounds = {name: pl.coalesce(GAIN, name) for name in ("worst", "best")}
        row = whole(items.with_columns(old=old, new=new).with_columns(**bounds), scale, models)
    return row | {"part": "labelled", "items": labelled} if np.isfinite(row["scores"]).all() else None


def _corrected(answers: pl.DataFrame, graded: Row, scale: Scale, models: int, is_rising: bool) -> Row:
    scores, leads = estimated(answers, SIDES, scale, is_rising)
    (old, new), gain = scores.value, leads.value[1, 0]
    row = {"model": graded["model"], "old": old, "new": new, "scores": scores, "difference": gain}
    half_width = (leads.value - leads.low).max() * stretch(models)
    for end, with_failures, side in [("ci_low", "least", -1), ("ci_high", "most", 1)]:
        # Runs that differ on few items give too narrow an interval, so it is no narrower than the grader's.
        reach = max(half_width, abs(graded[end] - graded["difference"]))
        row[end] = np.clip(gain + side * reach, -scale.span, scale.span)
        row[with_failures] = row[end] + graded[with_failures] - graded[end]
    return row | {"p_adjusted": min(leads.p[1, 0] * models, 1)}


def parts(items: pl.DataFrame, scale: Scale) -> Iterator[Row]:
    for part in ("task", "cluster"):
        scored = items.drop_nulls(SIDES).filter(~pl.col(part).str.starts_with(COPIES)).with_columns(name=part)
        # Within one cluster, its items are the sample.
        groups = (scored if part == "task" else scored.with_columns(cluster=None)).partition_by("name")
        if 1 < len(groups) <= MOST_CLUSTERS:
            rows = [_change(own, scale) | {"part": part, "name": own["name"][0]} for own in groups]
            adjusted = holm([row["p"] for row in rows])
            yield from (rows[n] | {"p_adjusted": adjusted[n]} for n in np.argsort(adjusted, kind="stable"))


def _turned(items: pl.DataFrame, scale: Scale) -> pl.DataFrame:
    """Among tasks of both directions, those where lower is better get their scale reversed."""
    if items["sign"].n_unique() == 1:
        return items
    scores = pl.col(SCORES)
    turned = pl.when(pl.col("sign") < 0).then(scores * -1 + scale.low + scale.high).otherwise(scores)
    return items.with_columns(turned, sign=1)


def _sampling(items: pl.DataFrame) -> Sampling:
    cluster = codes(items, CLUSTER)
    return Sampling(cluster if len(np.unique(cluster)) < items.height else None)


def _change(items: pl.DataFrame, scale: Scale, alpha: float = ALPHA) -> Row:
    """Where items have weights, each one's gain is its part in the change of the weighted mean."""
    old, new = (pl.col(name) / pl.col(name).filter(GAIN.is_not_null()).mean() for name in WEIGHTS)
    before = pl.col("sign") * pl.col("old")
    moved = ((new - old) * (before - (before + GAIN / 2).mean())).fill_null(0)
    parts = {"gain": GAIN, "worst": pl.col("worst"), "best": pl.col("best")}
    gains = items.select(**{name: new * each + moved for name, each in parts.items()}).to_numpy().T
    span = max(scale.span, np.nanmax(np.abs(gains), initial=0))
    (value, low, high), p = paired_mean(gains, span, _sampling(items), alpha)
    low, high = np.clip([low, high], -scale.span, scale.span)
    row = (
        _turned(items, scale)
        .drop_nulls(SIDES)
        .select(
            old=(old * pl.col("old")).mean(),
            new=(new * pl.col("new")).mean(),
            items=pl.len(),
            clusters=CLUSTER.n_unique(),
            broke=GAIN.lt(0).sum(),
            fixed=GAIN.gt(0).sum(),
        )
    )
    ends = {"difference": value[0], "ci_low": low[0], "ci_high": high[0], "least": low[1], "most": high[2]}
    return row.row(0, named=True) | ends | {"model": items["model"][0], "p": p[0]}
