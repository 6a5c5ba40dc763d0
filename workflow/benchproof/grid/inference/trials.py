"""The verdicts and the planner, tried on simulated studies. Each trial gives its measures by name."""

from dataclasses import replace

import numpy as np

from benchproof.grid.inference.bounds import bounds_table
from benchproof.grid.inference.designs import plan_samples
from benchproof.grid.inference.grid import Grid, Settings
from benchproof.grid.inference.planner import Price, measure_variances, present_design, rooms
from benchproof.stats.calibrated import calibrated
from benchproof.stats.cells import Floats
from benchproof.stats.clearing import before_the_ceiling
from benchproof.stats.power import detectable, over_others, planned_error
from benchproof.stats.simulation import TARGET, Setting, expected_scores, luck, on_the_scale, places, sampled
from benchproof.stats.tuning import Standard, assess

TERMS = ("row", "column", "cell")
# Planted on the famous prompt: in points, and in logits where answers are right or wrong.
PLANTED = {False: 1.5, True: 3.0}
Measures = dict[str, float | np.bool_]


def pilot_and_planned(setting: Setting, random: np.random.Generator, alpha: float, power: float) -> Measures:
    """No model is tuned. A study, then the design that its planner chooses, and that again with a boost."""
    settings = Settings({}, alpha, power, (setting.scale[1] - setting.scale[0]) / 8, setting.scale)
    standard = settings.standard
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

    tuned = int(random.integers(len(means)))
    measures |= _falsely_clean(setting, means, tuned, settings, random)
    means[tuned, *TARGET] += PLANTED[setting.right_or_wrong]
    boosted = assess(_study(setting, means, random).cells, TARGET, standard)
    found = boosted.found[:, tuned].any() or boosted.overstated[tuned]
    return measures | {"planned boost found": found}


def _falsely_clean(
    setting: Setting, means: Floats, model: int, settings: Settings, random: np.random.Generator
) -> Measures:
    """Each question's own flaw, at just the margin's size, where the scale has room for it."""
    expected = on_the_scale(setting, means)
    famous = expected[:, *TARGET]
    above_controls = famous - expected[:, 1:, 1:].mean((1, 2))
    overstatement = above_controls[model] - np.delete(above_controls, model).mean()
    shifted = means[:, *TARGET, None, None] + np.linspace(-8, 8, 161)
    scores = on_the_scale(setting, shifted)[model, 0]
    measures: Measures = {}
    for flaw, present in {"boost": 0, "overstatement": overstatement}.items():
        wanted = famous[model] - present + settings.rule_out_boost
        if scores[0] < wanted < scores[-1]:
            flawed = means.copy()
            flawed[model, *TARGET] = np.interp(wanted, scores, shifted[model, 0])
            grid = _study(setting, flawed, random)
            tuning = assess(grid.cells, TARGET, settings.standard)
            measures[f"planned {flaw} falsely clean"] = (
                np.all(bounds_table(grid, tuning, settings).filter(model=str(model))["ruled_out"].to_numpy())
                if flaw == "boost"
                else tuning.cleared[model]
            )
    return measures


def planned_power(
    setting: Setting, random: np.random.Generator, alpha: float, power: float
) -> dict[str, tuple[float, bool]]:
    """By term: the boost that a pilot's planner calls detectable, and whether a new study then detects it."""
    expected = expected_scores(setting, random)
    pilot = _study(setting, expected + luck(setting, random), random)
    variances = measure_variances(pilot, [])
    if not variances:
        return {}
    design = present_design(pilot)
    shown = detectable(*planned_error(design, variances[0]), alpha, power) * over_others(design.models)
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
