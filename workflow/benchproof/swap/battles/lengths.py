"""The longer answer's win rate as the gap in length grows: the rows of lengths.csv."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from benchproof.stats.sandwich import shares
from benchproof.swap.battles.answer import Row
from benchproof.swap.battles.bouts import Bouts, codes, floats

MOST_BINS, FEWEST_IN_BIN = 6, 25


def by_gap(bouts: Bouts) -> Iterator[Row]:
    for rater, score in {"judge": "score", "labels": "label"}.items():
        pairs = bouts.pairs.select("cluster", "length", score).drop_nulls().filter(pl.col("length") != 0)
        if pairs.is_empty():
            continue
        lead, won = floats(pairs, "length"), floats(pairs, score)
        gap, count = np.abs(lead), int(np.clip(len(pairs) // FEWEST_IN_BIN, 1, MOST_BINS))
        edges = np.quantile(gap, np.arange(1, count) / count)
        found, bins = np.unique(np.searchsorted(edges, gap), return_inverse=True)
        longer = np.where(lead > 0, won, 1 - won)
        rates, low, high = shares(longer, codes(pairs, "cluster"), bins, len(found), np.ones(len(gap)))
        for index in range(len(found)):
            yield {
                "judge": bouts.judge,
                "rater": rater,
                "gap": np.median(gap[bins == index]),
                "pairs": int(np.sum(bins == index)),
                "win_rate": rates.value[index],
                "ci_low": low[index],
                "ci_high": high[index],
            }
