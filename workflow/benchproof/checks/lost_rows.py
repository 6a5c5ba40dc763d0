"""The rows that a table's run was likely meant to have. A script may write none when a model fails."""

import numpy as np

from benchproof.core.data import PLAIN_TABLE
from benchproof.stats.bounded import Sampling, bounded_mean
from benchproof.stats.cells import NEGLIGIBLE, Codes, Flags, Floats, divide

MAY_LOSE_ROWS = (PLAIN_TABLE, "DeepEval")  # They do not say how many were meant.
BY_DESIGN = 1 / 3  # A run that lacks this share of the items may be of a planned sample.
COMMON = 1 / 3  # of the runs. An item that fewer have is no loss to the others.


def share_lost(
    rows: Floats, good: Floats, stratum: Codes, cluster: Codes | None, is_famous: Flags | bool = False
) -> Floats:
    """Of each run's trials of each item. `rows` counts those that it has, and `good` scores them from 0 to 1.

    Both are runs by items. A run is meant to have its usual trials of an item, if another run has so many.
    A famous item may have more by design.
    """
    usual = np.where(is_famous, 0, rows).max(1, keepdims=True, initial=1)
    most = np.where(is_famous, rows.max(1, keepdims=True), usual)
    meant = np.minimum(most, rows.max(0)) * ((rows > 0).mean(0) >= COMMON)
    lost, lacks = divide(np.maximum(meant - rows, 0), meant), (rows == 0) & (meant > 0)
    if not lacks.any():
        return lost
    share = lacks.sum(1) / meant.any(0).sum()
    ease = np.ma.masked_invalid(good[share == share.min()]).mean(0).filled(np.nan)
    is_planned = (share >= BY_DESIGN) & (good < 1).any(1) & ~_is_unusual(ease, lacks, stratum, cluster)
    is_planned |= ~rows[:, (rows > 0).sum(0) > 1].any(1) & rows.any(1)  # It shares no item: another suite.
    return np.where(lacks & is_planned[:, None], 0, lost)


def _is_unusual(scores: Floats, chosen: Flags, stratum: Codes, cluster: Codes | None) -> Flags:
    """For each row of `chosen`: whether those items score clearly unlike the others of their strata."""
    known = np.isfinite(scores)
    usual = np.bincount(stratum, np.nan_to_num(scores)) / np.bincount(stratum, known).clip(1)
    apart = scores - usual[stratum]
    scale = apart[known].min(initial=-NEGLIGIBLE), apart[known].max(initial=NEGLIGIBLE)
    parts = (np.where(each, apart, np.nan) for each in (chosen, ~chosen))
    some, others = (bounded_mean(part, scale, Sampling(cluster)) for part in parts)
    return np.asarray((some.high < others.low) | (some.low > others.high))
