"""Confidence intervals that all three audits use."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats


class Estimate(NamedTuple):
    """None stands wherever the data is too little to give a number."""

    value: float | None
    low: float | None
    high: float | None


def proportion(count: float, total: int, alpha: float = 0.05) -> Estimate:
    """A share with its exact Clopper-Pearson interval. The count may be fractional, as when a tie is half."""
    if total == 0:
        return Estimate(None, None, None)
    low = stats.beta.ppf(alpha / 2, count, total - count + 1) if count > 0 else 0
    high = stats.beta.isf(alpha / 2, count + 1, total - count) if count < total else 1
    return Estimate(count / total, float(low), float(high))


def mean(values: ArrayLike, alpha: float = 0.05) -> Estimate:
    """The mean of independent values with Student's t interval."""
    sample = np.asarray(values, dtype=float)
    if sample.size < 2:
        return Estimate(float(sample[0]) if sample.size else None, None, None)
    centre = float(sample.mean())
    margin = float(stats.t.isf(alpha / 2, sample.size - 1) * sample.std(ddof=1) / np.sqrt(sample.size))
    return Estimate(centre, centre - margin, centre + margin)
