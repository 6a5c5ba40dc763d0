"""What other models predict for one model, by a curve whose shape and scatter are both uncertain.

The idea is ConStat's (Dekoninck et al., 2024). Here the curve is a Bayesian quadratic on the probit scale, so
that a few references give a wide answer and not a wrong one.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from benchproof.stats.cells import Flags, Floats

# Prior standard deviations of the curve's level, slope and bend.
SHAPE = np.array([3.0, 0.2, 0.1])
# How far honest models stray from the curve: a half-Cauchy prior with this median, 5 points at mid-scale.
USUAL_SCATTER = 0.13
SCATTERS = np.geomspace(0.003, 3, 40)
FEWEST_REFERENCES, FEW_REFERENCES = 3, 6


class Prediction(NamedTuple):
    """For each model, a mixture of normals with one part for each scatter. Arrays are scatters x models."""

    weight: Floats
    mean: Floats
    sd: Floats

    def scatter(self, share: float) -> Floats:
        """A quantile of the scatter of honest models about the curve."""
        return np.asarray(SCATTERS[(self.weight.cumsum(0) < share).sum(0)])

    def above(self, value: Floats) -> Floats:
        return np.asarray((self.weight * special.ndtr((self.mean - value) / self.sd)).sum(0))

    def quantile(self, share: float) -> Floats:
        low, high = np.full((2, self.mean.shape[1]), [[-20.0], [20.0]])
        for _ in range(40):
            middle = (low + high) / 2
            is_below = self.above(middle) > 1 - share
            low, high = np.where(is_below, middle, low), np.where(is_below, high, middle)
        return np.asarray(low)


def predict(skill: Floats, gap: Floats, variance: Floats, references: Flags) -> Prediction:
    """Each model's gap, from the references other than itself. `variance` is each gap's sampling variance."""
    terms = np.vander(skill - skill.mean(), 3, increasing=True)
    noise = variance + SCATTERS[:, None] ** 2
    weight = references / noise

    def of_others(parts: Floats) -> Floats:
        return np.asarray(parts.sum(1, keepdims=True) - parts)

    precision = of_others(np.einsum("sm,mi,mj->smij", weight, terms, terms)) + np.diag(SHAPE**-2)
    pull = of_others(np.einsum("sm,mi->smi", weight * gap, terms))
    covariance = np.linalg.inv(precision)
    curve = np.einsum("smij,smj->smi", covariance, pull)
    misfit = of_others(weight * gap**2 + references * np.log(noise)) - (curve * pull).sum(-1)
    prior = np.log(SCATTERS / (1 + (SCATTERS / USUAL_SCATTER) ** 2))  # on a grid of logarithms
    return Prediction(
        special.softmax(prior[:, None] - (misfit + np.linalg.slogdet(precision)[1]) / 2, axis=0),
        (curve * terms).sum(-1),
        np.sqrt(noise + np.einsum("mi,smij,mj->sm", terms, covariance, terms)),
    )


def honest_references(skill: Floats, gap: Floats, variance: Floats, alpha: float) -> Flags:
    """All but those that stand above the curve. Two would hide each other, hence Rosner's (1983) steps."""
    models = len(gap)
    left = honest = np.ones(models, dtype=bool)
    for dropped in range(1, min((models - 1) // 2, models - FEWEST_REFERENCES) + 1):
        p = np.where(left, predict(skill, gap, variance, left).above(gap), np.inf)
        left = left & (np.arange(models) != p.argmin())
        # To drop an honest reference narrows every prediction, so it takes more than an accusation does.
        # Where few are left, they may lie close together by chance, and each further one takes more still.
        if p.min() * models * (dropped if left.sum() <= FEW_REFERENCES else 1) <= alpha / 2:
            honest = left
    return honest
