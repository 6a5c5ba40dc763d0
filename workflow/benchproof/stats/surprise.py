"""Does one item stand out among its twins? Every item is treated alike, which makes the rank test exact."""

import numpy as np
from scipy import special

from benchproof.stats.cells import Floats

RIDGE = 0.1  # keeps a model or an item with a perfect score finite
ROUNDS = 15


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
