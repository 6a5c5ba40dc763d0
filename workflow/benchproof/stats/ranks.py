"""The ranks that a set of estimates leaves possible."""

from typing import NamedTuple

import numpy as np

from benchproof.stats.cells import Codes, Flags
from benchproof.stats.sandwich import Scores
from benchproof.stats.student import two_sided_p


class Ranks(NamedTuple):
    """Each within its own group, and 1 is the highest."""

    rank: Codes
    low: Codes
    high: Codes
    ahead: Flags  # whether the row's is shown to be above the column's


def ranks(scores: Scores, group: Codes, alpha: float = 0.05) -> Ranks:
    """Each range holds the true rank in 95% of studies or more: Holm's method over its own comparisons."""
    known = np.isfinite(scores.value)
    rivals = (group[:, None] == group) & known & known[:, None] & ~np.eye(len(group), dtype=bool)
    lead = np.round(scores.value[:, None] - scores.value, 9)
    variance = scores.error[:, None] ** 2 + scores.error**2 - 2 * scores.covariance
    p = two_sided_p(lead / np.sqrt(np.maximum(variance, 1e-18)), np.minimum(scores.df[:, None], scores.df))
    p = np.where(rivals, np.nan_to_num(p, nan=1), np.inf)
    ascending = np.sort(p, axis=1)
    left = np.maximum(rivals.sum(1)[:, None] - np.arange(len(group)), 1)
    passes = np.logical_and.accumulate(ascending * left < alpha, axis=1)
    apart = p <= np.where(passes, ascending, -1).max(1)[:, None]
    # Asking it of both keeps "these two can be told apart" the same from either side.
    ahead = apart & apart.T & (lead > 0)
    return Ranks(1 + (rivals & (lead < 0)).sum(1), 1 + ahead.sum(0), 1 + rivals.sum(1) - ahead.sum(1), ahead)
