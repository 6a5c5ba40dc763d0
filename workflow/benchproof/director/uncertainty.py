"""Intervals and paired tests for a few scores between 0 and 1."""

from collections.abc import Sequence

import numpy as np
from scipy import interpolate, optimize, special

ALPHA = 0.05
# The exact methods take time that grows with the square of the items. Beyond these, a close fit stands in.
MOST_FOR_SPLINE, MOST_FOR_COUNTING = 1000, 500
# Scores are fractions such as 1/6. As whole multiples of 1/lcm(1..16), equal sums compare equal.
STEPS = 720_720
MOST_ADDITIONS = 10**7


def mean_interval(scores: Sequence[float]) -> tuple[float, float]:
    """Gaffke's interval for a bounded mean.

    On scores of 0 and 1 it is Clopper-Pearson's. Unlike Student's or the bootstrap's, it keeps a width when
    all scores are equal, as they often are near the top of a leaderboard.
    """
    return _quantile([*scores, 0.0], ALPHA / 2), _quantile([*scores, 1.0], 1 - ALPHA / 2)


def _quantile(points: Sequence[float], share: float) -> float:
    """A quantile of the points' mean under uniformly random weights.

    Its density is the B-spline with the points as knots, so its distribution is a spline one degree higher.
    """
    low, high, degree = min(points), max(points), len(points) - 1
    if low == high:
        return low
    if degree > MOST_FOR_SPLINE:
        # The beta distribution with its mean and variance, which is exact for scores of 0 and 1.
        scaled = (np.array(points) - low) / (high - low)
        mean = scaled.mean()
        size = mean * (1 - mean) / (scaled.var() / (degree + 2)) - 1
        return low + (high - low) * float(special.betaincinv(mean * size, (1 - mean) * size, share))
    knots = [*[low - 1] * degree, *sorted(points), *[high + 1] * (degree + 1)]
    distribution = interpolate.BSpline(knots, [0] * degree + [1] * (degree + 1), degree)
    return float(optimize.brentq(lambda mean: distribution(mean) - share, low, high))


def paired_interval(differences: Sequence[float], p: float) -> tuple[float, float]:
    """Gaffke's interval, made to agree with the test: it holds 0 if that fails, and stops there if not."""
    low, high = (2 * end - 1 for end in mean_interval([(each + 1) / 2 for each in differences]))
    if p >= ALPHA:
        return min(low, 0.0), max(high, 0.0)
    return (max(low, 0.0), high) if sum(differences) > 0 else (low, min(high, 0.0))


def sign_flip_p(differences: Sequence[float]) -> float:
    """Two-sided paired permutation test, from the exact distribution of the sum under random signs.

    Drawing signs, as scipy does, puts a floor under p, and a large leaderboard's threshold lies below it.
    """
    steps = np.round(np.array(differences) * STEPS).astype(np.int64)
    if len(steps := steps[steps != 0]) < 2:
        return 1.0
    steps //= np.gcd.reduce(steps)
    if len(steps) > MOST_FOR_COUNTING:
        z = max(abs(steps.sum()) - 1, 0) / np.linalg.norm(steps)
        return float(2 * special.ndtr(-z))
    # Rounding treats both signs alike, so the test of the rounded differences is as valid.
    if (coarseness := np.abs(steps).sum() * len(steps) / MOST_ADDITIONS) > 1:
        steps = np.round(steps / coarseness).astype(np.int64)
    chances = np.ones(1)  # of each total of the sizes that come out positive
    for size in np.sort(np.abs(steps)):
        gap = np.zeros(size)
        chances = (np.concatenate([chances, gap]) + np.concatenate([gap, chances])) / 2
    lesser = min(steps[steps > 0].sum(), -steps[steps < 0].sum())
    return min(1.0, 2 * float(chances[: lesser + 1].sum()))


def smallest_p(differing: int) -> float:
    """What the sign-flip test gives when every item that differs favours the same model."""
    return min(1.0, 2.0 ** (1 - differing))
