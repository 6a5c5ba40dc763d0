"""Many famous items, each with a twin or a few. The families are the sample, so intervals cluster by them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from benchproof.grid.twins.families import Excess, Family, mean_of_known
from benchproof.stats.bounded import Interval, Sampling, kish, paired_mean, totals_by
from benchproof.stats.cells import Codes, Flags, Floats, divide
from benchproof.stats.reference_curve import FEWEST_REFERENCES, honest_references, predict
from benchproof.stats.student import Z, critical

FEWEST_FAMILIES = 5
CEILING = 0.95
TYPICAL_Z = 3  # standard errors, by which the families that a model answered may differ from them all


class Sides(NamedTuple):
    """The famous and the twins' scores, as models x families. NaN unless a model has both."""

    famous: Floats
    twins: Floats
    samples: float  # of a famous item
    strata: Sequence[str] = ()
    cluster: Codes | None = None  # where some families share one, as the translations of an item do

    @classmethod
    def of(cls, families: Sequence[Family]) -> Self:
        share = np.hstack([family.share for family in families])
        first = np.cumsum([0, *(family.share.shape[1] for family in families[:-1])])
        famous = share[:, first]
        share[:, first] = np.nan
        total, known = (
            np.add.reduceat(each, first, 1) for each in (np.nan_to_num(share), 1.0 * (share >= 0))
        )
        twins = total / np.where((known > 0) & (famous >= 0), known, np.nan)
        samples = np.hstack([family.size for family in families])[:, first].mean()
        names = [each.cluster or f"no cluster {n}" for n, each in enumerate(families)]
        cluster = np.unique(names, return_inverse=True)[1] if len({*names}) < len(names) else None
        strata = [each.stratum for each in families]
        return cls(np.where(twins >= 0, famous, np.nan), twins, max(samples, 1.0), strata, cluster)

    def pooled(self, models: Flags) -> "Sides":
        famous, twins = (mean_of_known(side[models], 0)[None] for side in (self.famous, self.twins))
        return self._replace(famous=famous, twins=twins, samples=self.samples * models.sum())

    def answered_in(self, strata: Sequence[str]) -> Floats:
        """As models x these strata: how many families of each a model has a gap on."""
        names, code = np.unique([*self.strata, *strata], return_inverse=True)
        own, wanted = np.split(code, [len(self.strata)])
        return np.array([np.bincount(own, row, len(names))[wanted] for row in np.isfinite(self.famous)])

    def mean_gap(self, weight: Floats | Flags | float = 1) -> tuple[Floats, Floats, Floats]:
        """With its variance and degrees of freedom. An unequal answer is added: equal gaps may be luck."""
        gaps, share = np.nan_to_num(self.famous - self.twins), np.isfinite(self.famous) * 1.0 * weight
        share = divide(share, share.sum(1, keepdims=True))
        value, size = (share * gaps).sum(1), kish(share)
        clusters = kish(totals_by(share, self.cluster)).round(9)
        df = np.where(clusters > 1, clusters - 1, np.nan)
        apart = (gaps - value[:, None]) * (share > 0)
        # A few heavy families may lie close by chance, so they count as no steadier than the others.
        usual = divide((apart**2).sum(1), size * (share > 0).sum(1))
        variance = np.maximum((totals_by(share * apart, self.cluster) ** 2).sum(1), usual)
        return value, (variance + (self.samples * (df + 1)) ** -2) * (df + 1) / df, df


class Benchmark(NamedTuple):
    families: Sides
    controls: Sides | None

    def pooled(self, models: Flags) -> "Benchmark":
        return Benchmark(self.families.pooled(models), self.controls and self.controls.pooled(models))

    def gap(self) -> Interval:
        return paired_mean(self.families.famous - self.families.twins, 1, Sampling(self.families.cluster))[0]

    def answered(self) -> Codes:
        return np.asarray(np.isfinite(self.families.famous).sum(1))

    def comparable(self) -> Flags:
        """For each model, its families that enough other models answered too."""
        answered = np.isfinite(self.families.famous)
        answered &= answered.sum(1, keepdims=True) >= FEWEST_FAMILIES
        return np.asarray(answered & (answered.sum(0) > FEWEST_REFERENCES))

    def against_models(self, alpha: float) -> Excess:
        """Families differ in their gap, so a partial run meets the others only on its own families."""
        comparable, (famous, twins) = self.comparable(), self.families[:2]
        found, common = np.full((6, len(comparable)), np.nan), comparable.any(0)
        if not common.any():
            return Excess(Interval(*found[:3]), found[3], found[4:])
        wanted = np.where(_is_typical(famous[:, common], twins[:, common])[:, None], common, comparable)
        for families in {each.tobytes(): each for each in wanted}.values():
            # A model with few of these families says little about them, unless the others have as few.
            size = comparable[:, families].sum(1)
            usual = np.sort(size)[::-1][: FEWEST_REFERENCES + 1].min()
            models = size >= max(usual / 2, FEWEST_FAMILIES)
            asked = (wanted == families).all(1) & (size >= FEWEST_FAMILIES)
            if (models := models | asked).sum() > FEWEST_REFERENCES:
                cells = np.ix_(models, families)
                cluster = None if (every := self.families.cluster) is None else every[families]
                found[:, asked] = _on_curve(famous[cells], twins[cells], cluster, alpha)[:, asked[models]]
        (value, low, high, p), gap = found[:4], self.gap()
        # The curve knows little near the ceiling, where gaps shrink: none is less than the others' least.
        most = np.clip(gap.high - np.fmin.reduce(gap.value, initial=0), value, high)
        high = np.where(mean_of_known(twins, 1) >= CEILING, most, high)
        return Excess(Interval(value, low, high), np.minimum(p * np.isfinite(p).sum(), 1), found[4:])

    def against_controls(self) -> Excess | None:
        """On the famous families that have controls, with each stratum as large among both kinds."""
        if not (controls := self.controls):
            return None
        weight = divide(self.families.answered_in(controls.strata), controls.answered_in(controls.strata))
        usual = controls.mean_gap(weight)
        excess, on_all = (_welch(self.families.mean_gap(each), usual) for each in (self.controlled(), 1.0))
        # A boost on the other famous families must not be cleared unseen.
        high = np.maximum(excess.effect.high, on_all.effect.high)
        return excess._replace(effect=excess.effect._replace(high=high))

    def controlled(self) -> Flags:
        """For each model, its famous families for which it answered a control family."""
        assert self.controls
        return np.isfinite(self.families.famous) & (self.controls.answered_in(self.families.strata) > 0)


def _welch(famous: tuple[Floats, Floats, Floats], controls: tuple[Floats, Floats, Floats]) -> Excess:
    (value, variance, df), (usual, usual_variance, usual_df) = famous, controls
    total = variance + usual_variance
    df = total**2 / (variance**2 / df + usual_variance**2 / usual_df)
    # Doubled even for one model, so that an excess that is found has an interval above zero.
    p = np.minimum(special.stdtr(df, (usual - value) / np.sqrt(total)) * max(len(value), 2), 1)
    value, half_width = np.where(p >= 0, value - usual, np.nan), critical(0.05, df) * np.sqrt(total)
    # No excess can pass the whole scale, unless the control families lean the other way.
    most = np.maximum(np.abs(value), 1)
    return Excess(Interval(value, *np.clip([value - half_width, value + half_width], -most, most)), p)


def _on_curve(famous: Floats, twins: Floats, cluster: Codes | None, alpha: float) -> Floats:
    """A column for each model: its excess, the two ends, its unadjusted p, and two of `Excess.scatter`."""
    size = np.isfinite(famous).sum(1)
    (top, top_pull, top_step), (skill, pull, step) = _probit(famous), _probit(twins)
    typical = _is_typical(famous, twins)
    top, skill = top + _shortfall(famous, typical), skill + _shortfall(twins, typical)
    # What a family does to every model's gap cancels between them.
    own = np.nan_to_num(top_pull - pull - mean_of_known(top_pull - pull, 0))
    df = np.maximum(kish(totals_by(np.isfinite(famous) / size[:, None], cluster)).round(9) - 1, 1)
    squares = np.maximum((own**2).sum(1), (totals_by(own, cluster) ** 2).sum(1))
    variance = squares / size**2 * (df + 1) / df * len(size) / (len(size) - 1)
    variance = (variance + (top_step**2 + step**2) / 4) * (critical(0.05, df) / Z) ** 2
    references = honest_references(skill, top - skill, variance, alpha)
    expected = predict(skill, top - skill, variance, references)
    excess = [special.ndtr(top) - special.ndtr(skill + expected.quantile(q)) for q in (0.5, 0.975, 0.025)]
    # References that happen to lie close together understate the scatter, hence the two-sided level.
    # The fewest references hardly move the prior, and need no such guard.
    sides = 2 if len(size) > FEWEST_REFERENCES + 1 else 1
    sd = np.array([expected.scatter(0.1), expected.scatter(0.5)])
    scatter = Z * (special.ndtr(top + sd) - special.ndtr(top - sd)) / 2
    return np.array([*excess, expected.above(top - skill) * sides, *scatter])


def _is_typical(famous: Floats, twins: Floats) -> Flags:
    """Whether the families that a model answered are like the rest, in gap and in ease, for the others."""
    answered = np.isfinite(famous)
    share, typical = answered.mean(1), np.ones(len(famous), bool)
    for values in (famous - twins, twins):
        own = np.nan_to_num(values - mean_of_known(values, 1)[:, None])
        others = divide(own.sum(0) - own, 1.0 * (answered.sum(0) - answered))
        others -= others.mean(1, keepdims=True)
        error = np.sqrt((others**2).sum(1) * share * (1 - share))
        typical &= np.abs((others * answered).sum(1)) <= TYPICAL_Z * error + 1e-9
    return typical


def _shortfall(scores: Floats, typical: Flags) -> Floats:
    """What each model's probit lacks for the families that it missed, going by the typical models."""
    answered, usual = np.isfinite(scores), mean_of_known(scores[typical], 0)
    return np.asarray(_probit(usual[None])[0] - _probit(np.where(answered, usual, np.nan))[0])


def _probit(scores: Floats) -> tuple[Floats, Floats, Floats]:
    """Each model's mean on the probit scale, each family's pull on it, and the step that one family makes."""
    size = np.isfinite(scores).sum(1)
    probit = special.ndtri((np.nansum(scores, 1) + 0.25) / (size + 0.5))
    slope = np.sqrt(2 * np.pi) * np.exp(probit**2 / 2)
    return probit, (scores - mean_of_known(scores, 1)[:, None]) * slope[:, None], slope / size
