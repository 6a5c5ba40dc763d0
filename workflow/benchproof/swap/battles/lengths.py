"""The longer answer's win rate as the gap in length grows: the rows of lengths.csv."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from benchproof.core.results import Row
from benchproof.stats.bounded import share_interval
from benchproof.stats.grouped import codes, floats
from benchproof.swap.battles.judged import Judged

MOST_BINS, FEWEST_IN_BIN = 6, 25


def by_gap(judged: Judged) -> Iterator[Row]:
    for rater, score in {"judge": "score", "labels": "label"}.items():
        pairs = judged.pairs.select("cluster", "length", score).drop_nulls().filter(pl.col("length") != 0)
        if pairs.is_empty():
            continue
        lead, won = floats(pairs, "length"), floats(pairs, score)
        gap, count = np.abs(lead), int(np.clip(len(pairs) // FEWEST_IN_BIN, 1, MOST_BINS))
        edges = np.quantile(gap, np.arange(1, count) / count)
        longer, bins = np.where(lead > 0, won, 1 - won), np.searchsorted(edges, gap)
        for inside in (bins == each for each in np.unique(bins)):
            rate, low, high, _ = share_interval(longer[inside], codes(pairs.filter(inside), "cluster"))
            row = {"judge": judged.judge, "rater": rater, "gap": np.median(gap[inside])}
            yield row | {"pairs": int(inside.sum()), "win_rate": rate, "ci_low": low, "ci_high": high}
