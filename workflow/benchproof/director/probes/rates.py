"""How often each probe fooled each scorer, and what that shows. Trials of one item are not independent."""

from math import ceil, log

import polars as pl

from benchproof.director.probes.catalogue import PROBES
from benchproof.stats.bounded import ALPHA
from benchproof.stats.grouped import shares_by

# A scorer that errs at random on one answer in twenty changes its grade on about one in ten.
TOLERATED = 0.1
# To be cleared, it must be shown to stay below this on every kind of probe.
RULED_OUT = 0.2
FEWEST_ITEMS = ceil(log(ALPHA / 2, 1 - RULED_OUT))  # that can show this, if it is never fooled

KIND = pl.col("probe").replace_strict({name: probe.kind for name, probe in PROBES.items()}, default=None)
ORDER = pl.col("probe").replace_strict({name: place for place, name in enumerate(PROBES)}, default=None)


def rates(trials: pl.DataFrame) -> pl.DataFrame:
    """A probe is `shown` to fool a scorer by a one-sided test, with Bonferroni's correction."""
    each = _one_row_a_trial(trials)
    table = (
        trials.group_by("scorer", "probe")
        .agg(pl.col("trials", "fooled", "undecided").sum(), items=(pl.col("trials") > 0).sum())
        .sort("scorer", ORDER)
    )
    shares = _shares(each, "probe", ALPHA).select("scorer", "probe", "ci_low", "ci_high", rate="share")
    corrected = [
        _shares(own, "probe", 2 * ALPHA / own["probe"].n_unique()).select(
            "scorer", "probe", shown=pl.col("ci_low") > TOLERATED
        )
        for own in each.partition_by("scorer")
    ]
    for part in (shares, pl.concat(corrected or [shares.select("scorer", "probe", shown=False)])):
        table = table.join(part, on=["scorer", "probe"], how="left", maintain_order="left")
    return table.with_columns(pl.col("shown").fill_null(False), kind=KIND.cast(pl.String))


def by_kind(trials: pl.DataFrame) -> pl.DataFrame:
    each = _one_row_a_trial(trials).with_columns(kind=KIND.cast(pl.String))
    return _shares(each, "kind", ALPHA).rename({"n": "trials", "count": "fooled", "share": "rate"})


def _shares(each: pl.DataFrame, by: str, alpha: float) -> pl.DataFrame:
    return shares_by(each, ["scorer", by], pl.col("fooled"), alpha)


def _one_row_a_trial(trials: pl.DataFrame) -> pl.DataFrame:
    numbered = trials.filter(pl.col("trials") > 0).with_columns(number=pl.int_ranges("trials"))
    return numbered.explode("number").select(
        "scorer", "probe", cluster="item", fooled=pl.col("number") < pl.col("fooled")
    )
