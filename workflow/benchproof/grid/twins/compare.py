"""Each model's gap and excess, and those that the models share, by the method that suits the design."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from benchproof.grid.twins.benchmark import FEWEST_FAMILIES, Benchmark, Sides
from benchproof.grid.twins.families import Excess, Family
from benchproof.grid.twins.prompts import Prompts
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
    families: list[Family]
    controls: list[Family]
    is_benchmark: bool
    models: Gaps
    # Of the models with no excess of their own, as one. None where each was held against the controls itself.
    shared: Gaps | None


def study_of(families: Sequence[Family], controls: Sequence[Family] = ()) -> Benchmark | Prompts:
    twins = np.median([family.share.shape[1] - 1 for family in families])
    if len(families) < (FEWEST_FAMILIES if twins <= FEW_TWINS else BENCHMARK_FAMILIES):
        return Prompts(families, controls)
    return Benchmark(Sides.of(families), Sides.of(controls) if controls else None)


def compare(everything: Sequence[Family], alpha: float) -> Comparison:
    families = [family for family in everything if not family.control_for]
    controls = [family for family in everything if family.control_for]
    study = study_of(families, controls)
    is_benchmark = isinstance(study, Benchmark)
    models = _gaps(study.gap(), study.against_models(alpha), "models", alpha)
    if models.yardstick == "nothing":
        models = _gaps(models.gap, study.against_controls(), "controls", alpha)
        return Comparison(families, controls, is_benchmark, models, None)
    together = study.pooled(~models.found)
    shared = _gaps(together.gap(), together.against_controls(), "controls", alpha)
    return Comparison(families, controls, is_benchmark, models, shared)


def _gaps(gap: Interval, excess: Excess | None, yardstick: Yardstick, alpha: float) -> Gaps:
    if not excess or np.isnan(excess.effect.value).all():
        unknown = np.full(len(gap.value), np.nan)
        excess, yardstick = Excess(Interval(unknown, unknown, unknown), unknown, unknown), "nothing"
    return Gaps(gap, excess, yardstick, (excess.p <= alpha) & (excess.effect.value > 0))
