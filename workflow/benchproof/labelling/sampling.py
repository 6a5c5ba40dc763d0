"""In what order answers and pairs are drawn for labels.

Each has a random number that it keeps from round to round, so the rounds together are one sample.
"""

import polars as pl

from benchproof.checks.graders import stratum_of
from benchproof.core.data import RUN, Data, share_of_scale
from benchproof.sources.drawn_labels import OF_A_PAIR
from benchproof.sources.frames import PAIR, share_of_low
from benchproof.stats.grouped import floats

MEETING = ("question", "turn", "low", "high")
# A label is taken to follow the judge's verdict this far, which gives its variance.
FAITH = 0.6


def answers_in_order(data: Data, seed: int) -> pl.DataFrame:
    """Every model gets as many labels, and each of its grades a fair share of them.

    Equal rates keep the sample random under another grader. One number serves an item for all models, since
    a difference is best measured on the same items.
    """
    rows = data.scored.drop_nulls("score").with_columns(
        stratum=stratum_of(share_of_scale(pl.col("score"))),
        random=_random(seed, "task", "item", "sample"),
    )
    own = "model", "stratum"
    rows = rows.with_columns(
        share=pl.len().over(own) / pl.len().over("model"), had=pl.count("label").over(own)
    )
    place = pl.col("had") + pl.col("random").rank("ordinal").over(own) - 0.5
    return rows.filter(pl.col("label").is_null()).sort(place / pl.col("share"), "random", *RUN)


def pairs_in_order(data: Data, seed: int) -> pl.DataFrame:
    """By sequential Poisson sampling (Ohlsson, 1998): a pair's chance is in proportion to its `size`.

    That is larger for models with few pairs, and where the judge names no clear winner.
    """
    of_low = share_of_low(pl.col("score_a"))
    rows = data.verdicts.lazy().drop_nulls(["score_a", "content_a", "content_b"])
    rows = rows.select(*OF_A_PAIR, "file", "record", *PAIR, score=of_low)
    pairs = (
        rows.with_columns(random=_random(seed, *MEETING))
        .with_columns(pl.mean("score").over("random"))
        .filter(pl.col("random").is_first_distinct())
        .collect()
    )
    models = pl.concat([pairs["low"], pairs["high"]]).to_frame("model")
    rarity = floats(models, 1 / pl.len().over("model")).reshape(2, -1).sum(0)
    wins = 0.5 + FAITH * (pl.col("score") - 0.5)
    size = (wins * (1 - wins)).sqrt() * rarity
    pairs = pairs.with_columns(size=size / size.mean()).with_columns(reach=pl.col("random") / pl.col("size"))
    labelled = data.labels.select("question", "turn", *PAIR)
    return pairs.join(labelled, MEETING, "anti").sort("reach")


def _random(seed: int, *key: str) -> pl.Expr:
    return (pl.struct(key).hash(seed).cast(pl.Float64) + 1) / 2.0**64
