"""How far a new run moved from an old one: on all their paired items, by people's labels, and in parts."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from benchproof.checks.corrected import FEWEST_LABELS, estimated
from benchproof.checks.decide import stretch
from benchproof.core.results import Row
from benchproof.core.scale import Scale
from benchproof.stats.bounded import ALPHA, Sampling, bounded_mean, paired_mean
from benchproof.stats.grouped import codes
from benchproof.stats.holm import holm

MOST_CLUSTERS = 1_000
SIDES = ["old", "new"]
GAIN = pl.col("sign") * (pl.col("new") - pl.col("old"))
CLUSTER = pl.struct("task", pl.coalesce("cluster", "item"))


def whole(items: pl.DataFrame, scale: Scale, models: int) -> Row:
    """Of one of so many models, whose intervals all hold at once. `scores` has each run's own interval."""
    row, scored = _change(items, scale, ALPHA / models), _scored(items, scale)
    scores = bounded_mean(scored[SIDES].to_numpy().T, scale, _sampling(scored))
    return row | {"part": "all", "p_adjusted": min(row["p"] * models, 1), "scores": scores}


def by_labels(items: pl.DataFrame, graded: Row, scale: Scale, models: int) -> Row | None:
    """The `whole` row, corrected as a leaderboard is. None unless both runs have labels enough."""
    scored = _scored(items, scale)
    if (labels := min(scored["old_label"].count(), scored["new_label"].count())) < FEWEST_LABELS:
        return None
    if labels == scored.height:
        row = whole(scored.with_columns(old="old_label", new="new_label"), scale, models)
    else:
        row = _corrected(scored, graded, scale, models)
    # Failed calls and grades leave as much unknown as they did.
    row["least"] = row["ci_low"] + graded["least"] - graded["ci_low"]
    row["most"] = row["ci_high"] + graded["most"] - graded["ci_high"]
    return row | {"part": "labelled", "items": labels} if np.isfinite(row["scores"]).all() else None


def _corrected(items: pl.DataFrame, graded: Row, scale: Scale, models: int) -> Row:
    about = {"item": pl.int_range(pl.len()), "cluster": CLUSTER.rank("dense"), "stratum": pl.col("task")}
    rows = [items.select(**about, model=pl.lit(side), score=side, label=f"{side}_label") for side in SIDES]
    scores, leads = estimated(pl.concat(rows), SIDES, scale, is_rising=items["sign"][0] > 0)
    gain = leads.value[1, 0]
    # Runs that differ on few items give too narrow an interval, so it is no narrower than the grader's.
    half_width = (gain - leads.low[1, 0]) * stretch(models)
    low = gain - max(half_width, graded["difference"] - graded["ci_low"])
    high = gain + max(half_width, graded["ci_high"] - graded["difference"])
    row = {"model": graded["model"], "scores": scores, "p_adjusted": min(leads.p[1, 0] * models, 1)}
    old, new = scores.value
    return row | {"old": old, "new": new, "difference": gain, "ci_low": low, "ci_high": high}


def parts(items: pl.DataFrame, scale: Scale) -> Iterator[Row]:
    for part in ("task", "cluster"):
        scored = items.drop_nulls([part, *SIDES]).with_columns(name=part)
        # Within one cluster, its items are the sample.
        groups = (scored if part == "task" else scored.with_columns(cluster=None)).partition_by("name")
        if 1 < len(groups) <= MOST_CLUSTERS:
            rows = [_change(own, scale) | {"part": part, "name": own["name"][0]} for own in groups]
            adjusted = holm([row["p"] for row in rows])
            yield from (rows[n] | {"p_adjusted": adjusted[n]} for n in np.argsort(adjusted, kind="stable"))


def _scored(items: pl.DataFrame, scale: Scale) -> pl.DataFrame:
    """Those with both scores. Among tasks of both directions, one where lower is better is turned round."""
    scores, is_turned = pl.col(*SIDES, "old_label", "new_label"), pl.col("sign") < pl.max("sign")
    turned = pl.when(is_turned).then(-scores + scale.low + scale.high).otherwise(scores)
    return items.with_columns(turned, sign=pl.max("sign")).drop_nulls(SIDES)


def _sampling(items: pl.DataFrame) -> Sampling:
    cluster = codes(items, CLUSTER)
    return Sampling(cluster if len(np.unique(cluster)) < items.height else None)


def _change(items: pl.DataFrame, scale: Scale, alpha: float = ALPHA) -> Row:
    gains = items.select(GAIN, "worst", "best").to_numpy().T
    (value, low, high), p = paired_mean(gains, scale.span, _sampling(items), alpha)
    row = _scored(items, scale).select(
        pl.mean(*SIDES), items=pl.len(), broke=GAIN.lt(0).sum(), fixed=GAIN.gt(0).sum()
    )
    ends = {"difference": value[0], "ci_low": low[0], "ci_high": high[0], "least": low[1], "most": high[2]}
    return row.row(0, named=True) | ends | {"model": items["model"][0], "p": p[0]}
