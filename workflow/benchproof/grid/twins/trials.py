"""How often more samples would decide a famous prompt, in studies simulated from the answers so far."""

import numpy as np
from scipy import special

from benchproof.grid.twins.compare import FEWEST_MODELS, gaps_of
from benchproof.grid.twins.families import mean_of_known
from benchproof.grid.twins.prompts import Prompt
from benchproof.grid.twins.settings import TwinSettings
from benchproof.stats.cells import Floats
from benchproof.stats.surprise import rasch

TRIALS, DRAWS = 30, 200


def decided(prompt: Prompt, famous: float, others: float, settings: TwinSettings) -> Floats:
    """In how many trials, for each model and last for all, if the samples grow by these two factors."""
    families, rng = [prompt.family, *prompt.controls], np.random.default_rng(0)
    ends = np.cumsum([family.share.shape[1] for family in families])[:-1]
    size = np.hstack([family.size for family in families])
    share = np.hstack([family.share for family in families])
    right, priors = np.nan_to_num(share) * size, _priors(share, size, ends)
    added = np.ceil(size * np.r_[famous - 1, np.full(size.shape[1] - 1, others - 1)]).astype(int)
    total, count = size + added, np.zeros(len(size) + 1)
    for trial in range(TRIALS):
        prior_right, prior_wrong = priors[trial % 2]
        chance = rng.beta(right + prior_right, np.maximum(size - right, 0) + prior_wrong)
        shares = (right + rng.binomial(added, chance)) / np.where(total > 0, total, np.nan)
        parts = zip(families, np.hsplit(shares, ends), np.hsplit(total, ends), strict=True)
        first, *controls = (family._replace(share=mean, size=n) for family, mean, n in parts)
        found = gaps_of(Prompt(first, controls, prompt.tests, DRAWS), settings.alpha)
        settled = np.hstack(
            [gaps.found | (gaps.excess.effect.high < settings.margin) for gaps in found if gaps]
        )
        count[: len(settled)] += settled
    return count


def _priors(share: Floats, size: Floats, seeds: Floats) -> tuple[Floats, Floats]:
    """Beta priors for each cell, as wide as the luck seen so far. In the first the famous prompt is like any
    other, and in the second it may be tuned."""
    free = size > 0
    free[:, 0] = False
    if len(share) >= FEWEST_MODELS:
        skill, ease = rasch(share, size)
        mean, left = special.expit(skill[:, None] + ease), 1 - 1 / len(share)
    else:
        is_seed, left = np.isin(np.arange(share.shape[1]), [0, *seeds]), 1
        usual = [mean_of_known(np.where(free & kind, share, np.nan), 1) for kind in (is_seed, ~is_seed)]
        mean = np.where(is_seed, usual[0][:, None], usual[1][:, None])
    mean = np.clip(np.nan_to_num(mean, nan=0.5), 0.005, 0.995)
    binomial, noise = (mean * (1 - mean))[free], 1 / size[free]
    beyond = ((share - mean)[free] ** 2 / left - binomial * noise).sum()
    # The intraclass correlation, by moments. Single samples say nothing of it, hence the pull to a tenth.
    correlation = np.clip((beyond + 0.01) / ((binomial * (1 - noise)).sum() + 0.1), 0.005, 0.9)
    prior = np.array([mean, 1 - mean]) * (1 / correlation - 1)
    return prior, np.where(np.arange(share.shape[1]) == 0, 0.5, prior)
