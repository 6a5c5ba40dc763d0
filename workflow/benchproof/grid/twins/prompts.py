"""Famous prompts with many twins each, one at a time and all together.

A model can be lucky with a prompt, so the tests ask whether this one stands out among prompts like it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from benchproof.grid.twins.families import Excess, Family, mean_of_known, size_of_mean
from benchproof.stats.bounded import Interval
from benchproof.stats.cells import Codes, Flags, Floats
from benchproof.stats.surprise import Standout, rasch, surprise

FEWEST_OTHERS = 3
EASES = np.linspace(-20, 20, 401)


class Prompt(NamedTuple):
    family: Family
    controls: Sequence[Family] = ()
    tests: int = 1  # of each model in the whole study, each of which is a chance of a false accusation
    draws: int = 2000
    tuned: Flags | bool = False  # The models that stand out on all the famous prompts together.

    def pooled(self, models: Flags) -> "Prompt":
        controls = [each.pooled(models) for each in self.controls]
        return self._replace(family=self.family.pooled(models), controls=controls)

    def gap(self) -> Interval:
        return _interval(*self._gap(np.random.default_rng(0)))

    def answered(self) -> Codes:
        return np.asarray((self.family.size > 0).sum(1))

    def against_models(self, alpha: float) -> Excess | None:
        """The famous score less what the model's twins and the others' famous scores predict."""
        family, rng = self.family, np.random.default_rng(0)
        if family.paired.sum() <= FEWEST_OTHERS:
            return None
        standout, count = self._among_twins(), family.size[:, 1:]
        p = standout.p(self.tests)
        expected, draws = np.full(len(p), np.nan), np.full((self.draws, len(p)), np.nan)
        skill, ease = rasch(family.share[:, 1:], count)
        chance = special.expit(skill[:, None] + ease)
        doubt = 1 / ((count * chance * (1 - chance)).sum(1) + 1)
        curves, famous, paired = special.expit(skill[:, None] + EASES), family.famous, family.paired
        for model in np.flatnonzero(paired):
            others = paired & (np.arange(len(p)) != model)
            # A model that stands out would make the famous prompt look easy, and the others bad at it.
            if (honest := others & (p > alpha) & np.logical_not(self.tuned)).any():
                others = honest
            share, curve = famous[others].mean(keepdims=True), curves[others].mean(0)
            drawn = self._drawn(share, size_of_mean(family.size[others, :1], 0), rng)[:, 0]
            error = np.sqrt(doubt[model] + doubt[others].mean() / others.sum())
            skills = rng.normal(skill[model], error, self.draws)
            expected[model] = special.expit(skill[model] + np.interp(share[0], curve, EASES))
            draws[:, model] = special.expit(skills + np.interp(drawn, curve, EASES))
        effect = _interval(famous - expected, self._drawn(famous, family.size[:, 0], rng) - draws)
        return Excess(effect, p, standout=standout)

    def against_controls(self) -> Excess | None:
        if len(self.controls) < 2:
            return None
        rng = np.random.default_rng(0)
        usual, variance, known = _moments(np.array([each.famous - each.twins for each in self.controls]))
        drawn = rng.standard_t(np.fmax(known - 1, 1), (self.draws, len(usual))) * np.sqrt(variance / known)
        value, draws = self._gap(rng)
        value, standout = np.where(known > 1, value - usual, np.nan), self._among_controls()
        return Excess(_interval(value, draws - usual - drawn), standout.p(self.tests), standout=standout)

    def _among_twins(self) -> Standout:
        """On twins that most models answered, and as if the famous item had no more samples than they."""
        count = self.family.size * self.family.paired[:, None]
        kept = (count > 0).sum(0) > self.family.paired.sum() / 2
        z = np.zeros((len(count), 1))
        if kept.sum() >= 3:
            count = count[:, kept]
            count[:, 0] = np.minimum(count[:, 0], np.median(count[:, 1:][count[:, 1:] > 0]))
            z = surprise(self.family.share[:, kept], count)
            rest = self.family.paired & np.logical_not(self.tuned)
            if FEWEST_OTHERS < rest.sum() < self.family.paired.sum():
                z[rest] = surprise(self.family.share[np.ix_(rest, kept)], count[rest])
        student = special.stdtr(max(kept.sum() - 2, 1), -z[:, 0])
        return Standout(np.where(self.family.paired, student, np.nan), z, np.zeros(len(z)))

    def _among_controls(self) -> Standout:
        """On the logit scale, and as if every item had as many samples as a control's seed."""
        seeds = np.array([each.size[:, 0] for each in self.controls])
        size = np.maximum(seeds.sum(0) / np.maximum((seeds > 0).sum(0), 1), 1)[:, None]
        logits = (special.logit((f.share * size + 0.5) / (size + 1)) for f in (self.family, *self.controls))
        gaps = np.array([each[:, 0] - mean_of_known(each[:, 1:], 1) for each in logits])
        usual, variance, known = _moments(gaps[1:])
        # Controls that are all right or all wrong show less scatter than sampling alone would give.
        t = (gaps[0] - usual) / np.sqrt(np.maximum(variance, 1 / size[:, 0]) * (1 + 1 / known))
        mean, variance, _ = _moments(gaps)
        z = (gaps - mean) / np.sqrt(variance + 1e-9)
        # A control that a model did not answer counts against the famous prompt, by taking its value.
        z = np.nan_to_num(np.where(np.isfinite(z), z, z[0])).T
        # A prompt that many of its own twins equal is merely one of the easy ones.
        equalled = (self.family.share[:, 1:] >= self.family.share[:, :1]).mean(1)
        return Standout(special.stdtr(known - 1, -t), z, equalled)

    def _gap(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        famous, twins, size = self.family.famous, self.family.twins, self.family.size
        drawn = self._drawn(famous, size[:, 0], rng) - self._drawn(twins, size_of_mean(size[:, 1:], 1), rng)
        return famous - twins, drawn

    def _drawn(self, share: Floats, count: Floats, rng: np.random.Generator) -> Floats:
        """From Jeffreys' posterior, which stays honest at a score of 0 or 1."""
        right = np.nan_to_num(share) * count
        draws = rng.beta(right + 0.5, np.maximum(count - right, 0) + 0.5, (self.draws, len(share)))
        return np.where(np.isfinite(share), draws, np.nan)


class AllPrompts(NamedTuple):
    """A boost that is too small to stand out on any one prompt may show on all of them together."""

    prompts: Sequence[Prompt]

    def pooled(self, models: Flags) -> "AllPrompts":
        return AllPrompts([each.pooled(models) for each in self.prompts])

    def without_tuned_references(self, alpha: float) -> "AllPrompts":
        """A tuned model would hide a smaller boost, even where it stands out on no one prompt."""
        found = self.against_models(alpha)
        tuned = (found.p <= alpha) & (found.effect.value > 0) if found else False
        return AllPrompts([each._replace(tuned=tuned) for each in self.prompts])

    def gap(self) -> Interval:
        return _mean([each.gap() for each in self.prompts])

    def answered(self) -> Codes:
        return np.asarray(np.sum([each.answered() for each in self.prompts], 0))

    def against_models(self, alpha: float) -> Excess | None:
        return self._together([each.against_models(alpha) for each in self.prompts])

    def against_controls(self) -> Excess | None:
        return self._together([each.against_controls() for each in self.prompts])

    def _together(self, parts: Sequence[Excess | None]) -> Excess | None:
        if not (standouts := [each.standout for each in parts if each and each.standout]):
            return None
        tests = self.prompts[0].tests
        p = Standout.summed(standouts).p(tests, rank_tests=tests)
        return Excess(_mean([each.effect for each in parts if each]), p)


def _mean(effects: Sequence[Interval]) -> Interval:
    """The distances to the ends add in squares (Zou and Donner's MOVER)."""
    value, low, high = np.array(effects).swapaxes(0, 1)
    mean, known = mean_of_known(value, 0), np.maximum(np.isfinite(value).sum(0), 1)
    below, above = (np.sqrt(mean_of_known((end - value) ** 2, 0) / known) for end in (low, high))
    return Interval(mean, mean - below, mean + above)


def _moments(gaps: Floats) -> tuple[Floats, Floats, Floats]:
    """Each column's mean, variance and count. The last two are NaN with fewer than two values."""
    mean, known = mean_of_known(gaps, 0), np.isfinite(gaps).sum(0)
    known = np.where(known > 1, known, np.nan)
    return mean, np.nansum((gaps - mean) ** 2, 0) / (known - 1), known


def _interval(value: Floats, draws: Floats) -> Interval:
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    return Interval(value, np.minimum(low, value), np.maximum(high, value))
