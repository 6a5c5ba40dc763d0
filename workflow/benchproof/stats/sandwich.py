"""Estimates whose errors allow for likeness among the rows of one cluster. Clusters are codes from 0."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy import sparse

from benchproof.stats.cells import Codes, Floats, divide
from benchproof.stats.student import critical, two_sided_p

# With no variation at all, n rows still leave room for an effect of 3.7 / n, as an exact interval would.
LEAST_ERROR = 1.87
# Ties and fractional scores vary less than wins and losses do, but a row is never worth more than this many.
LARGEST_GAIN = 4


@dataclass(frozen=True)
class Effect:
    """A difference of two shares."""

    value: float
    error: float
    df: float

    @property
    def p(self) -> float:
        return float(two_sided_p(self.value / self.error, self.df))

    def interval(self, alpha: float = 0.05) -> tuple[float, float]:
        half_width = float(critical(alpha, self.df)) * self.error
        return self.value - half_width, self.value + half_width


@dataclass(frozen=True)
class Scores:
    """One estimate for each of several things, such as models. NaN degrees of freedom mean no interval."""

    value: Floats
    covariance: Floats
    df: Floats

    @property
    def error(self) -> Floats:
        return np.sqrt(np.maximum(np.diag(self.covariance), 0))

    @property
    def half_width(self) -> Floats:
        """Half the width of the 95% interval."""
        return critical(0.05, self.df) * self.error


def totals(values: Floats, cluster: Codes, column: Codes, columns: int) -> sparse.csr_array:
    """The values added up by cluster and column."""
    return sparse.csr_array((values, (cluster, column)), shape=(cluster.max(initial=0) + 1, columns))


def degrees_of_freedom(cluster: Codes, column: Codes, columns: int) -> Floats:
    """For each column, one less than the clusters that it occurs in, or NaN if that leaves none."""
    seen = np.bincount(totals(np.ones(len(cluster)), cluster, column, columns).indices, minlength=columns)
    return np.where(seen > 1, seen - 1, np.nan)


def covariance_of(influence: Floats, cluster: Codes, column: Codes, df: Floats) -> Floats:
    """The covariance of one estimate for each column, from how much each row adds to its error."""
    summed = totals(influence, cluster, column, len(df))
    small_sample = np.sqrt(1 + 1 / np.nan_to_num(df, nan=1))
    return np.asarray((summed.T @ summed).toarray() * np.outer(small_sample, small_sample))


def averages(values: Floats, column: Codes, columns: int, weight: Floats) -> tuple[Floats, Floats]:
    """Each column's weighted mean (NaN without rows), and each row's influence on its column's."""
    total = np.bincount(column, weight, columns)
    means = np.bincount(column, weight * values, columns) / np.where(total > 0, total, np.nan)
    return means, np.nan_to_num(weight * (values - means[column]) / total[column])


def wilson(shares: Scores, rows: Floats) -> tuple[Scores, Floats, Floats]:
    """Wilson's interval at the effective sample size, and the shares with no error left at zero."""
    share, variance = shares.value, np.maximum(np.diag(shares.covariance), 1e-300)
    binomial = share * (1 - share)
    # Unanimous rows say nothing about likeness, so each cluster then counts once, or less if some
    # stand for far more than others: one imagined exception among n rows gives an error of 1 / n.
    unanimous = np.minimum(shares.df + 1, variance**-0.5)
    effective_size = np.where(
        binomial > 1e-12, np.minimum(binomial / variance, LARGEST_GAIN * rows), unanimous
    )
    pull = critical(0.05, shares.df) ** 2 / effective_size
    centre = (share + pull / 2) / (1 + pull)
    half_width = np.sqrt(pull * (binomial + pull / 4)) / (1 + pull)
    # An error that is widened keeps its correlations. One that was zero has none.
    least = np.nan_to_num(centre * (1 - centre) / effective_size)
    stretch = np.sqrt(np.maximum(divide(least, variance), 1))
    covariance = shares.covariance * np.outer(stretch, stretch)
    widened = Scores(share, covariance + np.diag(np.maximum(least - np.diag(covariance), 0)), shares.df)
    return widened, np.clip(centre - half_width, 0, share), np.clip(centre + half_width, share, 1)


def shares(values: Floats, cluster: Codes, column: Codes, columns: int, weight: Floats) -> Scores:
    """Each column's weighted mean of values from 0 to 1, with the covariance that a test of two needs."""
    means, influence = averages(values, column, columns, weight)
    df = degrees_of_freedom(cluster, column, columns)
    rows = np.bincount(column, minlength=columns).astype(float)
    return wilson(Scores(means, covariance_of(influence, cluster, column, df), df), rows)[0]


def effect(
    outcome: Floats,
    side: Floats,
    cluster: Codes,
    strata: Codes | None = None,
    held: Sequence[Floats] = (),
    weight: Floats | None = None,
) -> Effect | None:
    """The least-squares slope of the outcome on the side, within strata and controlling for those `held`.

    None if what is held leaves the side nothing to vary by, or leaves that to one cluster.
    """
    columns = np.column_stack([outcome, side, *held])
    lost = np.ones(len(side))
    weight = lost if weight is None else weight / weight.mean()
    if strata is not None and len(side):
        sizes = np.bincount(strata, weight).astype(float)
        means = [divide(np.bincount(strata, weight * each), sizes) for each in columns.T]
        columns = columns - np.column_stack(means)[strata]
        # A stratum's own mean takes up one cluster's share of the residuals.
        df = degrees_of_freedom(cluster, strata, len(sizes))
        lost = np.sqrt(1 + 1 / np.nan_to_num(df, nan=np.inf))[strata]
    both, others = np.hsplit(columns * np.sqrt(weight)[:, None], [2])
    y, x = (both - others @ np.linalg.lstsq(others, both)[0]).T
    leverage = np.bincount(cluster, x**2)
    if np.sum(leverage > 1e-9) < 2:
        return None
    clusters = max(leverage.sum() ** 2 / (leverage @ leverage), 2)
    slope = x @ y / (x @ x)
    scores = np.bincount(cluster, x * (y - slope * x) * lost)
    error = sqrt(scores @ scores * clusters / (clusters - 1)) / (x @ x)
    # A few clusters cannot show that their rows are more than copies. 10 count as 25 rows at most, 20 as 100.
    rows = min((x @ x) ** 2 / np.sum(x**4), max(clusters, clusters**2 / 4))
    return Effect(float(slope), float(max(error, LEAST_ERROR / rows)), float(clusters - 1))


def mean_effect(values: Floats, cluster: Codes, weight: Floats | None = None) -> Effect | None:
    return effect(values, np.ones(len(values)), cluster, weight=weight)
