"""Each model's gap and excess, and those that the models share, by the method that suits the design."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from benchproof.grid.twins.benchmark import FEWEST_FAMILIES, Benchmark, Sides
from benchproof.grid.twins.families import Excess, Family
from benchproof.grid.twins.places import ALL_FAMILIES
from benchproof.grid.twins.prompts import AllPrompts, Prompt
from benchproof.stats.bounded import Interval
from benchproof.stats.cells import Flags

FEWEST_MODELS, BENCHMARK_FAMILIES, FEW_TWINS = 4, 20, 3
Famous = Benchmark | Prompt | AllPrompts


class Gaps(NamedTuple):
    gap: Interval
    excess: Excess
    against: str  # what shows how much harder the twins are: "models", "controls" or "nothing"
    found: Flags
    found_alone: Flags  # if there were no other task to allow for


class TwinComparison(NamedTuple):
    """Of a whole benchmark, of one famous prompt, or of all the famous prompts."""

    study: Famous
    families: Sequence[Family]
    controls: Sequence[Family]
    models: Gaps
    # Of the models with no excess of their own, as one. None where each was held against the controls itself.
    shared: Gaps | None
    task: str | None = None  # where it is of one task among several

    @property
    def prompt(self) -> str | None:
        return self.study.family.name if isinstance(self.study, Prompt) else None

    def size(self, gaps: Gaps, index: int) -> int:
        """The number of famous items that a verdict rests on."""
        if not isinstance(self.study, Benchmark):
            return len(self.families)
        if gaps.against == "controls" and np.isfinite(gaps.excess.p[index]):
            study = self.study.pooled(~self.models.found) if gaps is self.shared else self.study
            return int(study.controlled()[index].sum())
        if gaps is self.shared:
            return len(self.families)
        if gaps.against == "models" and np.isfinite(gaps.excess.p[index]):
            return int(self.study.comparable()[index].sum())
        return int(np.isfinite(self.study.families.famous[index]).sum())


def studies_of(families: Sequence[Family], controls: Sequence[Family] = ()) -> Sequence[Famous]:
    """The last is of all the families."""
    twins = np.median([family.share.shape[1] - 1 for family in families])
    if len(families) >= (FEWEST_FAMILIES if twins <= FEW_TWINS else BENCHMARK_FAMILIES):
        return [Benchmark(Sides.of(families), Sides.of(controls) if controls else None)]
    tests = len(families) + 1 if families[1:] else 1
    prompts = [
        Prompt(family, [each for each in controls if each.control_for in (family.name, ALL_FAMILIES)], tests)
        for family in families
    ]
    return [*prompts, AllPrompts(prompts)] if prompts[1:] else prompts


def compare(everything: Sequence[Family], alpha: float, tests: int = 1) -> list[TwinComparison]:
    """`tests` multiplies each p, where these families are tested beside others."""
    families = [family for family in everything if not family.control_for]
    names = {ALL_FAMILIES, *(family.name for family in families)}
    controls = [family for family in everything if family.control_for in names]
    studies = studies_of(families, controls) if families else []
    if studies and isinstance(studies[-1], AllPrompts):
        together = studies[-1].without_tuned_references(alpha)
        studies = [*together.prompts, together]
    return [
        TwinComparison(study, [study.family], study.controls, *gaps_of(study, alpha, tests))
        if isinstance(study, Prompt)
        else TwinComparison(study, families, controls, *gaps_of(study, alpha, tests))
        for study in studies
    ]


def gaps_of(study: Famous, alpha: float, tests: int = 1) -> tuple[Gaps, Gaps | None]:
    """Each model's, and the shared ones."""
    models, answered = _gaps(study, study.against_models(alpha), "models", alpha, tests), study.answered()
    # Further models with a few rows each say less than control families do.
    enough = min(answered.max() / 2, BENCHMARK_FAMILIES)
    if models.against == "nothing" or np.sum(answered >= enough) < FEWEST_MODELS:
        own = _gaps(study, study.against_controls(), "controls", alpha, tests)
        if own.against == "controls" or models.against == "nothing":
            return own, None
    together = study.pooled(~models.found)
    return models, _gaps(together, together.against_controls(), "controls", alpha, tests)


def _gaps(study: Famous, excess: Excess | None, against: str, alpha: float, tests: int) -> Gaps:
    gap = study.gap()
    if not excess or np.isnan(excess.effect.value).all():
        unknown = np.full(len(gap.value), np.nan)
        excess, against = Excess(Interval(unknown, unknown, unknown), unknown), "nothing"
    value, low, high = excess.effect
    found_alone = (excess.p <= alpha) & (value > 0)
    excess = excess._replace(p=np.minimum(excess.p * tests, 1))
    found = found_alone & (excess.p <= alpha)
    if not isinstance(study, Benchmark):
        # Unless a prompt stands out, luck with it may be all of its excess.
        excess = excess._replace(effect=Interval(value, np.where(found, low, np.minimum(low, 0)), high))
    return Gaps(gap, excess, against, found, found_alone)
