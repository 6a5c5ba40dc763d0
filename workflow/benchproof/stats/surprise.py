"""Does one item stand out among its twins? Every item is treated alike, which makes the rank test exact."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from benchproof.stats.cells import Floats

RIDGE = 0.1  # keeps a model or an item with a perfect score finite
ROUNDS, DRAWS = 15, 4000


class Standout(NamedTuple):
    """How far a famous prompt stands out among prompts like it, for each model."""

    student: Floats  # the one-sided p-value of a t test; NaN for a model that has none
    z: Floats  # models x prompts, the famous one first
    equalled: Floats  # the share of its own twins that score as well, where `z` is not of those

    def p(self, tests: int, rank_tests: int = 1) -> Floats:
        """Student's, for all models and tests at once. The rank guards it against heavy tails."""
        student = self.student * len(self.student) * tests
        return np.asarray(np.clip(student, np.maximum(rank_p(self.z) * rank_tests, self.equalled), 1))

    @classmethod
    def summed(cls, parts: Sequence[Self]) -> Self:
        """Several famous prompts as one, by Stouffer's method, among sums of one random prompt from each."""
        rng = np.random.default_rng(0)
        z = sum(each.z[:, np.r_[0, rng.integers(each.z.shape[1], size=DRAWS)]] for each in parts)
        known = np.isfinite([each.student for each in parts])
        count = np.where(known.any(0), known.sum(0), np.nan)
        # Prompts may be set against the same control families, and then share the error of their mean.
        sd = np.sqrt(count + count * (count - 1) / np.median([each.z.shape[1] for each in parts]))

        def combined(p: Sequence[Floats], least: float) -> Floats:
            return np.asarray(special.ndtr(special.ndtri(np.clip(p, least, 0.99)).sum(0, where=known) / sd))

        student, equalled = [each.student for each in parts], [each.equalled for each in parts]
        return cls(combined(student, 1e-12), np.asarray(z), combined(equalled, 0.01))


def rasch(share: Floats, count: Floats) -> tuple[Floats, Floats]:
    """Models' skills and items' eases, where logit(share) = skill + ease. Tables are models x items."""
    right = np.nan_to_num(share) * count
    skill, ease = np.zeros((len(share), 1)), np.zeros((1, share.shape[1]))
    for _ in range(ROUNDS):
        for axis, effect in ((1, skill), (0, ease)):
            chance = special.expit(skill + ease)
            slope = (right - count * chance).sum(axis, keepdims=True) - RIDGE * effect
            curve = (count * chance * (1 - chance)).sum(axis, keepdims=True) + RIDGE
            effect += np.clip(slope / curve, -1.5, 1.5)
        skill += ease.mean()
        ease -= ease.mean()
    return skill[:, 0], ease[0]


def surprise(share: Floats, count: Floats) -> Floats:
    """How far each model is above its expected score on each item, against its scatter on the other items."""
    skill, ease = rasch(share, count)
    chance = special.expit(skill[:, None] + ease)
    share = np.where(count > 0, share, chance)
    binomial = chance * (1 - chance)
    weight = count * binomial
    free = np.maximum(1 - weight / np.maximum(weight.sum(0), 1e-12), 0.02) * (count > 0)
    deviance = 2 * count * (special.rel_entr(share, chance) + special.rel_entr(1 - share, 1 - chance))
    # A model's luck with an item, by moments: var(share) = binomial / count + luck * binomial ** 2.
    beyond_sampling = (share - chance) ** 2 - free * binomial / np.maximum(count, 1e-12)
    luck = max(beyond_sampling.sum() / max((free * binomial**2).sum(), 1e-12), 0)
    z = np.sign(share - chance) * np.sqrt(
        np.maximum(deviance, 0) / np.maximum(free, 0.02) / (1 + luck * weight)
    )
    # Each model's own level and scatter, without the item under test.
    level = np.sqrt(weight / (1 + luck * weight))
    level /= np.maximum(np.linalg.norm(level, axis=1, keepdims=True), 1e-12)
    residual = z - level * (level * z).sum(1, keepdims=True)
    left_out = residual / np.sqrt(np.maximum(1 - level**2, 1e-6))
    df = np.maximum((count > 0).sum(1, keepdims=True) - 2, 1)
    scatter = ((residual**2).sum(1, keepdims=True) - left_out**2) / df
    # Twins that are all right or all wrong show less scatter than sampling alone would give.
    return np.asarray(left_out / np.sqrt(np.maximum(scatter, 1)))


def rank_p(z: Floats) -> Floats:
    """For each row, the share of columns in which some row stands as high as it does in the first."""
    return np.asarray((np.maximum(z.max(0), 0) >= z[:, :1] - 1e-9).mean(1))
