"""Each model's gap and excess, and those that the models share, by the method that suits the design."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from benchproof.grid.twins.benchmark import FEWEST_FAMILIES, Benchmark, Sides
from benchproof.grid.twins.families import Excess, Family, mean_of_known
from benchproof.grid.twins.places import ALL_FAMILIES
from benchproof.grid.twins.prompts import Prompt
from benchproof.stats.bounded import Interval
from benchproof.stats.cells import Flags

FEWEST_MODELS = 4
BENCHMARK_FAMILIES = 20
FEW_TWINS = 3

# What says how much harder the twins are.
Yardstick = Literal["models", "controls", "nothing"]


class Gaps(NamedTuple):
    gap: Interval
    excess: Excess
    yardstick: Yardstick
    found: Flags


class Comparison(NamedTuple):
    """Of a whole benchmark, or of one famous prompt."""

    study: Benchmark | Prompt
    families: Sequence[Family]
    controls: Sequence[Family]
    models: Gaps
    # Of the models with no excess of their own, as one. None where each was held against the controls itself.
    shared: Gaps | None

    @property
    def prompt(self) -> str | None:
        return self.study.family.name if isinstance(self.study, Prompt) else None


def studies_of(families: Sequence[Family], controls: Sequence[Family] = ()) -> Sequence[Benchmark | Prompt]:
    twins = np.median([family.share.shape[1] - 1 for family in families])
    if len(families) >= (FEWEST_FAMILIES if twins <= FEW_TWINS else BENCHMARK_FAMILIES):
        return [Benchmark(Sides.of(families), Sides.of(controls) if controls else None)]
    return [
        Prompt(family, [c for c in controls if c.control_for in (family.name, ALL_FAMILIES)], len(families))
        for family in families
    ]


def compare(everything: Sequence[Family], alpha: float) -> list[Comparison]:
    families = [family for family in everything if not family.control_for]
    controls = [family for family in everything if family.control_for]
    return [
        Comparison(study, [study.family], study.controls, *gaps_of(study, alpha))
        if isinstance(study, Prompt)
        else Comparison(study, families, controls, *gaps_of(study, alpha))
        for study in (studies_of(families, controls) if families else [])
    ]


def gaps_of(study: Benchmark | Prompt, alpha: float) -> tuple[Gaps, Gaps | None]:
    """Each model's, and the shared ones."""
    models = _gaps(study, study.against_models(alpha), "models", alpha)
    if models.yardstick == "nothing":
        return _gaps(study, study.against_controls(), "controls", alpha), None
    together = study.pooled(~models.found)
    return models, _gaps(together, together.against_controls(), "controls", alpha)


def mean_of(effects: Sequence[Interval]) -> Interval:
    """Over the famous prompts. The distances to the ends add in squares (Zou and Donner's MOVER)."""
    value, low, high = np.array(effects).swapaxes(0, 1)
    mean, known = mean_of_known(value, 0), np.maximum(np.isfinite(value).sum(0), 1)
    below, above = (np.sqrt(mean_of_known((end - value) ** 2, 0) / known) for end in (low, high))
    return Interval(mean, mean - below, mean + above)


def _gaps(study: Benchmark | Prompt, excess: Excess | None, yardstick: Yardstick, alpha: float) -> Gaps:
    gap = study.gap()
    if not excess or np.isnan(excess.effect.value).all():
        unknown = np.full(len(gap.value), np.nan)
        excess, yardstick = Excess(Interval(unknown, unknown, unknown), unknown), "nothing"
    value, low, high = excess.effect
    found = (excess.p <= alpha) & (value > 0)
    if isinstance(study, Prompt):
        # Unless the prompt stands out, luck with it may be all of its excess.
        excess = excess._replace(effect=Interval(value, np.where(found, low, np.minimum(low, 0)), high))
    return Gaps(gap, excess, yardstick, found)
