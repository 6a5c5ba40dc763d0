"""Seeded studies with a known truth. benchmarks/decisions.py runs more of them than the tests do."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from benchproof.checks.claims import leads_on_items
from benchproof.checks.decide import decide
from benchproof.core.results import Estimate
from benchproof.stats.bounded import Sampling, bounded_mean, paired_mean


class Setting(NamedTuple):
    items: int
    is_binary: bool
    cluster_size: int

    @property
    def design(self):
        return Sampling(np.arange(self.items) // self.cluster_size if self.cluster_size > 1 else None)

    def scores(self, rng, rows, skill, ease=None):
        """A row for each study or model. Items, and whole clusters, suit one row better than another."""
        clusters = -(-self.items // self.cluster_size)
        knack = np.repeat(rng.normal(0, 1, (rows, clusters)), self.cluster_size, 1)[:, : self.items]
        chance = expit(skill + knack + (0 if ease is None else ease))
        return (
            1.0 * (rng.random(chance.shape) < chance)
            if self.is_binary
            else rng.beta(2 * chance, 2 - 2 * chance)
        )


SETTINGS = [Setting(*each) for each in product([20, 100, 1000], [True, False], [1, 4])]


def true_mean(skill):
    points, weights = np.polynomial.hermite_e.hermegauss(60)
    return expit(skill + points) @ weights / weights.sum()


def coverages(setting, rng, studies, skill):
    """Of a mean, and of its difference from a model that is a little weaker."""
    first, second = (setting.scores(rng, studies, each) for each in (skill, skill - 0.3))
    _, low, high = bounded_mean(first, (0, 1), setting.design)
    (_, least, most), _ = paired_mean(first - second, 1, setting.design)
    mean, gap = true_mean(skill), true_mean(skill) - true_mean(skill - 0.3)
    return np.mean((low <= mean) & (mean <= high)), np.mean((least <= gap) & (gap <= most))


def false_leads(setting, rng, studies, models):
    """The share of studies of tied models in which any lead holds."""
    tied = (setting.scores(rng, models, 0.5, rng.normal(size=setting.items)) for _ in range(studies))
    return np.mean([leads_on_items(scores, 1, setting.design).shown.any() for scores in tied])


def false_cleans(setting, rng, studies):
    """Of a rate, and of a difference, that is exactly as large as its margin."""
    rates = bounded_mean(setting.scores(rng, studies, -3), (0, 1), setting.design)
    gaps, _ = paired_mean(
        setting.scores(rng, studies, 0.3) - setting.scores(rng, studies, 0), 1, setting.design
    )
    return [
        np.mean([decide(Estimate("flaw", *each, margin)) == "clean" for each in zip(*found, strict=True)])
        for found, margin in [(rates, true_mean(-3)), (gaps, true_mean(0.3) - true_mean(0))]
    ]
