"""The interval for a mean of bounded scores, and the one for a mean of paired differences.

Both keep a width when all values are equal, and stay inside the scale. Each takes a matrix with a row for
each estimate and a column for each item, in which NaN is an item with no score.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from benchproof.stats.cells import Codes, Floats
from benchproof.stats.sign_flip import sign_flip_p
from benchproof.stats.student import critical

ALPHA = 0.05
DIGITS = 12  # The order of a sum must not break a tie.
HALVINGS = 24
MOST_LEVELS = 41  # So few different values are tallied, which makes right and wrong quick.


class Sampling(NamedTuple):
    """How the items were sampled. Each has a value for each item, and the codes start from 0."""

    cluster: Codes | None = None  # Items of one cluster are not independent.
    stratum: Codes | None = None  # Each stratum counts alike, whatever its size.
    weight: Floats | None = None


INDEPENDENT = Sampling()


class Interval(NamedTuple):
    value: Floats
    low: Floats
    high: Floats

    def allowing_for(self, unknown: Floats, scale: tuple[float, float]) -> "Interval":
        """Where this share of the rows could lie anywhere on the scale."""
        low, high = (end + unknown * (bound - end) for end, bound in zip(self[1:], scale, strict=True))
        return Interval(self.value, low, high)


class WeightedRows(NamedTuple):
    values: Floats  # with 0 for NaN
    weights: Floats  # Each row adds up to 1, or to 0 if it is empty.
    mean: Floats
    size: Floats  # effective
    df: Floats


def bounded_mean(
    scores: Floats, scale: tuple[float, float], design: Sampling = INDEPENDENT, alpha: float = ALPHA
) -> Interval:
    """Gaffke's interval (2005), by the beta distribution with its mean and variance.

    On scores of 0 and 1 it is Clopper and Pearson's. With clusters or strata it is taken at the effective
    sample size, after Korn and Graubard (1998).
    """
    floor, span = scale[0], scale[1] - scale[0]
    sample = _sample(np.clip((scores - floor) / span, 0, 1), design)
    size = _discounted(sample, alpha)

    def lower(values: Floats) -> Floats:
        """A quantile of the mean of the values and one 0, under uniformly random weights."""
        mean, square = ((sample.weights * each).sum(1) * size / (size + 1) for each in (values, values**2))
        variance = np.maximum(square - mean**2, 1e-300) / (size + 2)
        total = mean * (1 - mean) / variance - 1
        return np.where(mean > 0, special.betaincinv(mean * total, (1 - mean) * total, alpha / 2), 0)

    shares = sample.mean, lower(sample.values), 1 - lower(1 - sample.values)
    return Interval(*(np.where(size > 0, np.round(floor + span * each, DIGITS), np.nan) for each in shares))


def share_interval(
    values: Floats, cluster: Codes | None = None, alpha: float = ALPHA, weight: Floats | None = None
) -> tuple[float, float, float, float]:
    """`bounded_mean` of one row of values from 0 to 1, with its ends and its effective sample size."""
    row, design = np.asarray(values, float)[None], Sampling(cluster, weight=weight)
    mean, low, high = (float(each[0]) for each in bounded_mean(row, (0, 1), design, alpha))
    return mean, low, high, float(_discounted(_sample(row, design), alpha)[0].round(9))


def paired_mean(
    differences: Floats, span: float, design: Sampling = INDEPENDENT, alpha: float = ALPHA
) -> tuple[Interval, Floats]:
    """The score interval, which on right and wrong is Tango's (1998), and the sign-flip test's p-value.

    `span` is the width of the scale. Where the test finds nothing, the interval is stretched to hold zero.
    """
    sample = _sample(differences / span, design)
    values, counts = _tallied(sample.values, sample.weights * sample.size[:, None])
    threshold = critical(alpha, sample.df)
    low, high = _score_low(values, counts, threshold), -_score_low(-values, counts, threshold)
    relative = sample.weights / np.maximum(sample.weights.max(1, keepdims=True, initial=0), 1e-300)
    p = np.array([sign_flip_p(row) for row in totals_by(relative * sample.values, design.cluster)])
    low, high = np.where(p < alpha, low, np.minimum(low, 0)), np.where(p < alpha, high, np.maximum(high, 0))
    known = sample.size > 0
    interval = Interval(
        *(np.where(known, np.round(span * each, DIGITS), np.nan) for each in (sample.mean, low, high))
    )
    return interval, np.where(known, p, np.nan)


def _sample(values: Floats, design: Sampling) -> WeightedRows:
    weights = np.isfinite(values) * (1.0 if design.weight is None else design.weight)
    values = np.nan_to_num(values)
    if design.stratum is not None:
        weights /= np.maximum(totals_by(weights, design.stratum), 1)[:, design.stratum]
    weights /= np.maximum(weights.sum(1, keepdims=True), 1e-300)
    mean = (weights * values).sum(1)
    share = totals_by(weights, design.cluster)
    units = kish(share)
    size = units
    if design.cluster is not None:
        apart = values - mean[:, None]
        variance = (weights * apart**2).sum(1)
        of_mean = (totals_by(weights * apart, design.cluster) ** 2 / np.maximum(1 - share, 1e-12)).sum(1)
        # Equal values, a lone cluster or clusters of one say nothing of likeness. Each then counts once.
        measured = (variance > 1e-18) & (units > 1 + 1e-9) & (units < kish(weights) - 1e-9)
        size = np.where(measured, np.minimum(kish(weights), variance / np.maximum(of_mean, 1e-300)), units)
    return WeightedRows(values, weights, mean, size, np.maximum(units - 1, 1))


def _discounted(sample: WeightedRows, alpha: float) -> Floats:
    """The effective size, less the cost of estimating it from few clusters, each counting at least once."""
    fewer = (critical(alpha, np.maximum(sample.size - 1, sample.df)) / critical(alpha, sample.df)) ** 2
    return np.asarray(np.maximum(sample.size * fewer, np.minimum(sample.size, sample.df + 1)))


def kish(weights: Floats) -> Floats:
    """The effective size of each row of weights that add up to 1."""
    squares = (weights**2).sum(1)
    return np.where(squares > 0, 1 / np.maximum(squares, 1e-300), 0)


def totals_by(values: Floats, codes: Codes | None) -> Floats:
    if codes is None:
        return values
    member = sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))
    return np.asarray(values @ member)


def _tallied(values: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Each different value once, with its count in each row, if there are few."""
    levels = np.unique(values)
    if len(levels) > MOST_LEVELS:
        return values, counts
    return levels[None], np.column_stack([(counts * (values == level)).sum(1) for level in levels])


def _score_low(values: Floats, counts: Floats, threshold: Floats) -> Floats:
    """The least mean, from -1 up, that the score test keeps.

    A mean is tested with the variance of the likeliest distribution that has it, which may put weight on -1.
    """
    size = counts.sum(1)
    mean = (values * counts).sum(1) / np.maximum(size, 1e-12)
    rejected, kept = np.full_like(mean, -1), mean
    for _ in range(HALVINGS):
        tried = (rejected + kept) / 2
        # The statistic is size * multiplier * (mean - tried), so this Lagrange multiplier would just reject.
        multiplier = threshold**2 / np.maximum(size * (mean - tried), 1e-12)
        gap = values - tried[:, None]
        slope = (counts * gap / np.maximum(1 + multiplier[:, None] * gap, 1e-12)).sum(1)
        rejects = (multiplier * (tried + 1) < 1) & (slope > 0)
        rejected, kept = np.where(rejects, tried, rejected), np.where(rejects, kept, tried)
    return np.asarray(rejected)
