"""Intervals and paired tests for a few scores between 0 and 1."""

from collections.abc import Sequence

import numpy as np
from scipy import interpolate, optimize

from benchproof.stats import intervals

ALPHA = 0.05
RESAMPLES = 2**14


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
    knots = [*[low - 1] * degree, *sorted(points), *[high + 1] * (degree + 1)]
    distribution = interpolate.BSpline(knots, [0] * degree + [1] * (degree + 1), degree)
    return float(optimize.brentq(lambda mean: distribution(mean) - share, low, high))


def paired_interval(differences: Sequence[float]) -> tuple[float | None, float | None]:
    """Student's interval, cut to the possible range. Without any spread there is none."""
    _, low, high = intervals.mean(differences, ALPHA)
    if low is None or high is None or len(set(differences)) < 2:
        return None, None
    return max(low, -1.0), min(high, 1.0)


def sign_flip_p(differences: Sequence[float]) -> float:
    """Two-sided paired permutation test: exact up to 14 items that differ, seeded beyond.

    scipy's draws each permutation in a Python loop, too slowly for every pair of every leaderboard.
    """
    differing = [difference for difference in differences if difference]
    if len(differing) < 2:
        return 1.0
    # Scores are fractions such as 1/6. As whole multiples of 1/lcm(1..16), equal sums compare equal.
    steps = np.round(np.array(differing) * 720_720)
    if 2 ** len(steps) <= RESAMPLES:
        flips = np.arange(2 ** len(steps))[:, None] >> np.arange(len(steps)) & 1
    else:
        flips = np.random.default_rng(0).integers(2, size=(RESAMPLES, len(steps)), dtype=np.int8)
        flips[0] = 0  # the observed signs count as one draw, so that p is never 0
    return float(np.mean(np.abs((1 - 2 * flips) @ steps) >= abs(steps.sum())))


def smallest_p(differing: int) -> float:
    """What the sign-flip test gives when every item that differs favours the same model."""
    return min(1.0, 2.0 ** (1 - differing))
