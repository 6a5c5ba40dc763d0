"""The test that gives each cluster's total either sign with equal chance."""

import numpy as np
from scipy import special

from benchproof.stats.cells import Floats

# Beyond this many halves in all, the normal curve is as good as the exact sum and far quicker.
MOST_HALVES = 20_000


def sign_flip_p(totals: Floats) -> float:
    """Two-sided, and exact for totals in halves. With totals of 1 and -1 alone it is the sign test."""
    halves = np.abs(2 * totals)
    if halves.sum() > MOST_HALVES or np.any(halves != halves.round()):
        return float(2 * special.ndtr(-abs(totals.sum()) / np.sqrt(totals @ totals)))
    weaker = round(halves.sum() / 2 - abs(totals.sum()))
    density = np.ones(1)
    for size, count in zip(*np.unique(halves[halves > 0].astype(int), return_counts=True), strict=True):
        spaced = np.zeros(size * count + 1)
        spaced[::size] = binomial(count, 0.5)
        density = np.convolve(density, spaced[: weaker + 1])[: weaker + 1]
    return min(1.0, 2 * float(density.sum()))


def binomial(trials: int, chance: float) -> Floats:
    """The chance of each count from 0 to `trials`."""
    hits = np.arange(trials + 1)
    ways = -special.betaln(hits + 1, trials - hits + 1) - np.log(trials + 1)
    return np.asarray(np.exp(ways + special.xlogy(hits, chance) + special.xlog1py(trials - hits, -chance)))
