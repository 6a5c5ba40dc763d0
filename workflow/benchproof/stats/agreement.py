"""How well several ratings of the same things agree."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special


class Correlation(NamedTuple):
    icc: float
    ci_low: float
    ci_high: float


def intraclass_correlation(ratings: NDArray[np.float64]) -> Correlation | None:
    """ICC(2,1) of things x raters, for absolute agreement, with McGraw and Wong's 95% interval.

    None for fewer than three things, or for things that all got the same ratings.
    """
    n, k = ratings.shape
    if n < 3 or np.ptp(ratings, axis=0).max() == 0:
        return None
    if np.ptp(ratings, axis=1).max() == 0:
        return Correlation(1, 1, 1)
    things, raters = k * ratings.mean(1).var(ddof=1), n * ratings.mean(0).var(ddof=1)
    residuals = ratings - ratings.mean(0) - ratings.mean(1)[:, None] + ratings.mean()
    error = (residuals**2).sum() / ((n - 1) * (k - 1))

    def icc(f: float) -> float:
        return float(n * (things - f * error) / (f * (k * raters + (k * n - k - n) * error) + n * things))

    # Satterthwaite's degrees of freedom; a negative estimate would make them meaningless.
    estimate = max(icc(1), 0)
    a, b = k * estimate * raters, (n * (1 - estimate) + k * estimate * (n - 1)) * error
    df = (a + b) ** 2 / (a**2 / (k - 1) + b**2 / ((n - 1) * (k - 1)))
    return Correlation(icc(1), *map(icc, special.fdtri(n - 1, df, [0.975, 0.025])))
