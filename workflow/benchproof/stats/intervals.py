"""Confidence intervals that all three audits use."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray
from scipy import special

from benchproof.stats.student import critical


class Estimate(NamedTuple):
    """None stands wherever the data is too little to give a number."""

    value: float | None
    low: float | None
    high: float | None


def clopper_pearson(
    hits: ArrayLike, misses: ArrayLike, alpha: float = 0.05
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    low = special.betaincinv(hits, np.add(misses, 1), alpha / 2)
    high = special.betainccinv(np.add(hits, 1), misses, alpha / 2)
    return np.where(np.greater(hits, 0), low, 0), np.where(np.greater(misses, 0), high, 1)


def proportion(count: float, total: int, alpha: float = 0.05) -> Estimate:
    """A share with its exact Clopper-Pearson interval. The count may be fractional, as when a tie is half."""
    if total == 0:
        return Estimate(None, None, None)
    low, high = clopper_pearson(count, total - count, alpha)
    return Estimate(count / total, float(low), float(high))


def with_rate(table: pl.DataFrame, count: str, total: str, name: str) -> pl.DataFrame:
    """Add each row's share, with its exact interval."""
    rates = [proportion(part, whole) for part, whole in table.select(count, total).rows()]
    schema = dict.fromkeys([name, "ci_low", "ci_high"], pl.Float64)
    return table.hstack(pl.DataFrame(rates, schema=schema, orient="row"))


def mean(values: ArrayLike, alpha: float = 0.05) -> Estimate:
    """The mean of independent values with Student's t interval."""
    sample = np.asarray(values, dtype=float)
    if sample.size < 2:
        return Estimate(float(sample[0]) if sample.size else None, None, None)
    centre = float(sample.mean())
    margin = float(critical(alpha, sample.size - 1) * sample.std(ddof=1) / np.sqrt(sample.size))
    return Estimate(centre, centre - margin, centre + margin)
