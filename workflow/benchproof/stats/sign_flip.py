"""The paired permutation test, which gives each difference either sign with equal chance."""

import numpy as np
from scipy import special

from benchproof.stats.cells import Floats

# Scores are fractions such as 1/6. As whole multiples of 1/lcm(1..16), equal sums compare equal.
STEPS = 720_720
# Past this many steps in all, the exact distribution is slow, and the normal curve is as good.
MOST_STEPS = 20_000
# So few differences are rounded to fewer steps instead. Rounding treats both signs alike, so the test holds.
FEW, FEW_STEPS = 30, 3_000
FAR_FROM_SHOWN = 1.5  # Below this z, p is above 0.1 by either method, and the quick one will do.


def sign_flip_p(differences: Floats) -> float:
    """Two-sided (Fisher, 1935). On differences of 1 and -1 it is the sign test, or McNemar's exact one.

    Give one difference for each independent item, or one total for each cluster.
    """
    steps = np.round(differences * STEPS).astype(np.int64)
    if len(steps := steps[steps != 0]) < 2:
        return 1.0
    steps //= np.gcd.reduce(steps)
    total = np.abs(steps).sum()
    if total == len(steps):
        weaker = min((steps > 0).sum(), (steps < 0).sum())
        return min(1.0, 2 * float(special.bdtr(weaker, total, 0.5)))
    z = max(abs(steps.sum()) - 1, 0) / np.linalg.norm(steps)
    if total > MOST_STEPS and (len(steps) > FEW or (len(steps) > FEW / 3 and z < FAR_FROM_SHOWN)):
        return float(2 * special.ndtr(-z))
    if total > MOST_STEPS:
        steps = np.round(steps * (FEW_STEPS / total)).astype(np.int64)
    weaker = min(steps[steps > 0].sum(), -steps[steps < 0].sum())
    density = np.ones(1)  # of each total of the sizes that come out positive
    for size, count in zip(*np.unique(np.abs(steps[steps != 0]), return_counts=True), strict=True):
        spaced = np.zeros(size * count + 1)
        spaced[::size] = binomial(count, 0.5)
        density = np.convolve(density, spaced[: weaker + 1])[: weaker + 1]
    return min(1.0, 2 * float(density.sum()))


def binomial(trials: int, chance: float) -> Floats:
    """The chance of each count from 0 to `trials`."""
    hits = np.arange(trials + 1)
    ways = -special.betaln(hits + 1, trials - hits + 1) - np.log(trials + 1)
    return np.asarray(np.exp(ways + special.xlogy(hits, chance) + special.xlog1py(trials - hits, -chance)))
