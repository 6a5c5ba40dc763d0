"""The verdicts and the planner, tried on simulated studies. Each trial gives its measures by name."""

from dataclasses import replace

import numpy as np

from benchproof.grid.inference.designs import plan_samples
from benchproof.grid.inference.grid import Grid
from benchproof.grid.inference.planner import Price, measure_variances, present_design, rooms
from benchproof.stats.calibrated import calibrated
from benchproof.stats.cells import Floats
from benchproof.stats.clearing import before_the_ceiling
from benchproof.stats.power import detectable, over_others, planned_error
from benchproof.stats.simulation import TARGET, Setting, expected_scores, luck, places, sampled
from benchproof.stats.tuning import Standard, assess

TERMS = ("row", "column", "cell")
# Planted on the famous prompt: in points, and in logits where answers are right or wrong.
PLANTED = {False: 1.5, True: 3.0}
Measures = dict[str, float | np.bool_]


def pilot_and_planned(setting: Setting, random: np.random.Generator, alpha: float, power: float) -> Measures:
    """No model is tuned. A study, then the design that its planner chooses, and that again with a boost."""
    standard = Standard(setting.scale, (setting.scale[1] - setting.scale[0]) / 8, alpha)
    means = expected_scores(setting, random) + luck(setting, random)
    pilot = _study(setting, means, random)
    measures = _verdicts(pilot, standard, "")
    effects = calibrated(pilot.cells, TARGET)
    measures["accused by the calibrated test"] = (
        (effects.p_bonferroni < alpha) & (effects.estimate > 0)
    ).any()

    if variances := measure_variances(pilot, []):
        designs = plan_samples(pilot, setting.design.samples, variances, Price(1, None), standard, power)
        chosen = designs.table.filter("chosen").row(0, named=True)
        design = replace(setting.design, samples=max(chosen["samples"], setting.design.samples))
        setting = replace(
            setting, design=design, famous_samples=chosen["famous_samples"], single_sample_models=0
        )
        measures |= {
            "planned famous samples": chosen["famous_samples"],
            "predicted cleared": chosen["cleared"],
        }
    measures |= _verdicts(_study(setting, means, random), standard, "planned ")

    tuned = random.integers(len(means))
    means[tuned, *TARGET] += PLANTED[setting.right_or_wrong]
    boosted = assess(_study(setting, means, random).cells, TARGET, standard)
    found = boosted.found[:, tuned].any() or boosted.overstated[tuned]
    return measures | {
        "planned boost found": found,
        "planned boost cleared": boosted.cleared[tuned] and not found,
    }


def planned_power(
    setting: Setting, random: np.random.Generator, alpha: float, power: float
) -> dict[str, tuple[float, bool]]:
    """By term: the boost that a pilot's planner calls detectable, and whether a new study then detects it."""
    expected = expected_scores(setting, random)
    pilot = _study(setting, expected + luck(setting, random), random)
    variances = measure_variances(pilot, [])
    if variances is None:
        return {}
    design = present_design(pilot)
    shown = detectable(*planned_error(design, variances), alpha, power) * over_others(design.models)
    outcomes = {}
    for term, room in enumerate(rooms(pilot, setting.scale[1])):
        if np.isfinite(boost := float(before_the_ceiling(shown[term], room))):
            means, tuned = expected + luck(setting, random), random.integers(len(expected))
            means[tuned] += boost * places(design)[term]
            effects = calibrated(_study(setting, means, random).cells, TARGET)
            outcomes[TERMS[term]] = (
                boost,
                effects.estimate[term, tuned] > 0 and effects.p[term, tuned] < alpha,
            )
    return outcomes


def _study(setting: Setting, means: Floats, random: np.random.Generator) -> Grid:
    models, *levels = ([str(index) for index in range(size)] for size in means.shape)
    return Grid(
        list(TERMS[:2]), [str(index) for index in TARGET], models, levels, *sampled(setting, means, random)
    )


def _verdicts(grid: Grid, standard: Standard, prefix: str) -> Measures:
    tuning = assess(grid.cells, TARGET, standard)
    accused = tuning.found.any(0) | tuning.overstated
    strongest = np.argmax(grid.cells.mean.sum((1, 2)) / grid.cells.filled.sum((1, 2)))
    return {
        f"{prefix}any accused": accused.any(),
        f"{prefix}strongest accused": accused[strongest],
        # Of the models that drew the famous prompt.
        f"{prefix}cleared": (tuning.cleared & ~accused).sum() / max(grid.cells.filled[:, *TARGET].sum(), 1),
    }
