"""A few famous prompts, each with many twins.

The intervals are for these very prompts, so they bound the harm. The tests also allow for a model's luck with
a prompt, since only that can tell tuning.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from benchproof.grid.twins.families import Excess, Family, mean_of_known, size_of_mean
from benchproof.grid.twins.places import ALL_FAMILIES
from benchproof.stats.bounded import Interval
from benchproof.stats.cells import Flags, Floats
from benchproof.stats.surprise import rank_p, rasch, surprise

DRAWS = 2000
FEWEST_OTHERS = 3
EASES = np.linspace(-20, 20, 401)

# An estimate for each model, and draws (draws x models) from what its true value may be.
Drawn = tuple[Floats, Floats]


class Prompts(NamedTuple):
    families: Sequence[Family]
    controls: Sequence[Family]

    def pooled(self, models: Flags) -> "Prompts":
        return Prompts(*([family.pooled(models) for family in kind] for kind in self))

    def gap(self) -> Interval:
        rng = np.random.default_rng(0)
        return _effect([_gap(family, rng) for family in self.families])

    def against_models(self, alpha: float) -> Excess:
        p = _stands_out([_for_ranking(family) for family in self.families])
        rng = np.random.default_rng(0)
        # A model that stands out would make the famous prompt look easy, and the others bad at it.
        parts, fixed = zip(*(_beyond_models(each, p > alpha, rng) for each in self.families), strict=True)
        return _excess(parts, fixed, p)

    def against_controls(self) -> Excess | None:
        if not self.controls:
            return None
        rng = np.random.default_rng(0)
        parts, fixed, ranked = [], [], []
        for family in self.families:
            own = [each for each in self.controls if each.control_for in (family.name, ALL_FAMILIES)]
            gaps = np.array([each.famous - each.twins for each in own]).reshape(-1, len(family.share))
            usual, known = mean_of_known(gaps, 0), np.isfinite(gaps).sum(0)
            error = np.sqrt(mean_of_known((gaps - usual) ** 2, 0) / np.where(known > 1, known - 1, np.nan))
            drawn = usual + error * rng.standard_t(np.maximum(known - 1, 1), (DRAWS, len(usual)))
            value, draws = _gap(family, rng)
            parts.append((np.where(known > 1, value - usual, np.nan), draws - drawn))
            fixed.append(_twins_drawn(family, rng) + drawn)
            ranked.append(_standardised(np.array([_logit_gap(each) for each in (family, *own)]).T))
        return _excess(parts, fixed, rank_p(ranked))


def _drawn(share: Floats, count: Floats, rng: np.random.Generator) -> Floats:
    """From Jeffreys' posterior, which stays honest at a score of 0 or 1."""
    right = np.nan_to_num(share) * count
    draws = rng.beta(right + 0.5, np.maximum(count - right, 0) + 0.5, (DRAWS, len(share)))
    return np.where(np.isfinite(share), draws, np.nan)


def _twins_drawn(family: Family, rng: np.random.Generator) -> Floats:
    return _drawn(family.twins, size_of_mean(family.size[:, 1:], 1), rng)


def _gap(family: Family, rng: np.random.Generator) -> Drawn:
    draws = _drawn(family.famous, family.size[:, 0], rng) - _twins_drawn(family, rng)
    return family.famous - family.twins, draws


def _beyond_models(family: Family, honest: Flags, rng: np.random.Generator) -> tuple[Drawn, Floats]:
    """The famous score less what the model's twins and the others' famous scores predict."""
    count = family.size[:, 1:]
    skill, ease = rasch(family.share[:, 1:], count)
    chance = special.expit(skill[:, None] + ease)
    doubt = 1 / ((count * chance * (1 - chance)).sum(1) + 1)
    curves = special.expit(skill[:, None] + EASES)
    expected = np.full(len(skill), np.nan)
    draws, fixed = np.full((2, DRAWS, len(skill)), np.nan)
    for model in np.flatnonzero(family.paired):
        peers = family.paired & (np.arange(len(skill)) != model)
        if peers.sum() < FEWEST_OTHERS:
            continue
        others = peers & honest if (peers & honest).any() else peers
        share, curve = family.famous[others].mean(keepdims=True), curves[others].mean(0)
        drawn = _drawn(share, size_of_mean(family.size[others, :1], 0), rng)[:, 0]
        skills = rng.normal(skill[model], np.sqrt(doubt[model] + doubt[others].mean() / others.sum()), DRAWS)
        famous_ease = np.interp(share[0], curve, EASES)
        expected[model] = special.expit(skill[model] + famous_ease)
        draws[:, model] = special.expit(skills + np.interp(drawn, curve, EASES))
        fixed[:, model] = special.expit(skills + famous_ease)
    return (family.famous - expected, _drawn(family.famous, family.size[:, 0], rng) - draws), fixed


def _for_ranking(family: Family) -> Family:
    """Twins that most models answered, and the famous item as if it had no more samples than they have."""
    count = family.size * family.paired[:, None]
    kept = (count > 0).sum(0) > family.paired.sum() / 2
    count = count[:, kept]
    if count[:, 1:].any():
        count[:, 0] = np.minimum(count[:, 0], np.median(count[:, 1:][count[:, 1:] > 0]))
    return family._replace(share=family.share[:, kept], size=count)


def _stands_out(families: Sequence[Family]) -> Floats:
    """The rank guards Student's t against heavy tails, and t guards the rank against twins at the ceiling."""
    models = len(families[0].share)
    tested = [each for each in families if each.share.shape[1] > 2 and each.paired.sum() > FEWEST_OTHERS]
    if not tested:
        return np.ones(models)
    surprises = [surprise(family.share, family.size) for family in tested]
    z = np.array([-special.ndtri(special.stdtr(each.shape[1] - 2, -each[:, 0])) for each in surprises])
    in_one, in_all = special.ndtr(-z.max(0)) * len(z), special.ndtr(-z.sum(0) / np.sqrt(len(z)))
    return np.asarray(np.clip(np.minimum(in_one, in_all) * models, rank_p(surprises), 1))


def _logit_gap(family: Family) -> Floats:
    ease = special.logit((family.share + 0.005) / 1.01)
    return np.asarray(ease[:, 0] - mean_of_known(ease[:, 1:], 1))


def _standardised(gaps: Floats) -> Floats:
    """A control that a model did not answer counts against the famous prompt, by taking its value."""
    centred = gaps - mean_of_known(gaps, 1)[:, None]
    z = centred / np.sqrt(mean_of_known(centred**2, 1)[:, None] + 1e-9)
    return np.nan_to_num(np.where(np.isfinite(z), z, z[:, :1]))


def _effect(parts: Sequence[Drawn]) -> Interval:
    """The mean over the families."""
    value, draws = (mean_of_known(np.array(side), 0) for side in zip(*parts, strict=True))
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    return Interval(value, np.minimum(low, value), np.maximum(high, value))


def _excess(parts: Sequence[Drawn], fixed: Sequence[Floats], p: Floats) -> Excess:
    effect = _effect(parts)
    whole = mean_of_known(np.array([draws for _, draws in parts]), 0).var(0)
    reducible = np.clip(1 - mean_of_known(np.array(fixed), 0).var(0) / whole, 0, 1)
    p = np.where(np.isfinite(effect.value), p, np.nan)
    return Excess(effect, p, reducible, [_effect([part]) for part in parts])
