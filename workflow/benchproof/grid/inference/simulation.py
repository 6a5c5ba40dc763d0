"""simulation.csv: the error rates and power of the verdicts, the planner and both regressions."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.random import Generator

from benchproof.core.results import Row, Tables
from benchproof.files.tables import table_of
from benchproof.grid.inference.bounds import verdict_tables
from benchproof.grid.inference.grid import Grid, GridSettings
from benchproof.grid.inference.planner import Planner
from benchproof.grid.inference.regressions import METHODS
from benchproof.grid.inference.scenarios import EVEN, UNEVEN, WITH_BOOST
from benchproof.stats import simulation
from benchproof.stats.calibrated import calibrated
from benchproof.stats.cells import Floats
from benchproof.stats.power import detectable, over_others, planned_error
from benchproof.stats.simulation import TARGET, Scenario, expected_scores, luck, on_the_scale
from benchproof.stats.tuning import assess

TERMS = ("row", "column", "cell")
# Planted on the famous prompt: in points, and in logits where answers are right or wrong.
PLANTED = {False: 1.5, True: 3.0}
# It simulates one study, and gives rows of simulation.csv in which `rate` is that study's outcome.
Experiment = Callable[[Scenario, GridSettings, Generator], Iterator[Row]]


def simulate_studies(studies: int, alpha: float, power: float) -> Tables:
    experiments = [(verdicts, EVEN | UNEVEN), (false_alarms, EVEN), (powers, WITH_BOOST)]
    tables = [rates(each, name, studies, alpha, power) for each, names in experiments for name in names]
    return {"simulation": pl.concat(tables).with_columns(simulated=True)}


def rates(experiment: Experiment, name: str, studies: int, alpha: float, power: float) -> pl.DataFrame:
    """Each measure's mean, over the studies in which it could be taken."""
    scenario, random = (EVEN | UNEVEN | WITH_BOOST)[name], np.random.default_rng(list(name.encode()))
    settings = GridSettings(scenario.scale, (scenario.scale[1] - scenario.scale[0]) / 8, alpha, power, {})
    rows = (row for _ in range(studies) for row in experiment(scenario, settings, random))
    table = table_of("grid/simulation", (row | {"setting": name, "rate": float(row["rate"])} for row in rows))
    return table.group_by("setting", "measure", "method", "term", maintain_order=True).agg(
        pl.mean("lead", "expected", "rate"),
        standard_error=pl.std("rate", ddof=0) / pl.len().sqrt(),
        studies=pl.len(),
    )


def verdicts(scenario: Scenario, settings: GridSettings, random: Generator) -> Iterator[Row]:
    """No model is tuned. A study, then the design that its planner chooses, and that again with a boost."""
    means = expected_scores(scenario, random) + luck(scenario, random)
    pilot = _study(scenario, means, random)
    measures, effects = _accused_and_cleared(pilot, settings, ""), calibrated(pilot.cells, TARGET)
    accused = (effects.p_bonferroni < settings.alpha) & (effects.estimate > 0)
    measures["accused by the calibrated test"] = accused.any()

    if (plan := Planner(pilot, settings, [], scenario.size.samples)).variances:
        chosen = plan.more_samples[0].filter("chosen").row(0, named=True)
        size = replace(scenario.size, samples=max(chosen["samples"], scenario.size.samples))
        scenario = replace(
            scenario, size=size, famous_samples=chosen["famous_samples"], single_sample_models=0
        )
        measures["planned famous samples"] = chosen["famous_samples"]
        measures["predicted cleared"] = chosen["cleared"]
    measures |= _accused_and_cleared(_study(scenario, means, random), settings, "planned ")

    tuned = int(random.integers(len(means)))
    for flaw, flawed in _at_the_margin(scenario, means, tuned, settings.rule_out_boost):
        tables = verdict_tables(_study(scenario, flawed, random), settings)
        table, column = ("bounds", "ruled_out") if flaw == "boost" else ("overstatement", "cleared")
        measures[f"planned {flaw} falsely clean"] = tables[table].filter(model=str(tuned))[column].all()
    means[tuned, *TARGET] += PLANTED[scenario.right_or_wrong]
    boosted = assess(_study(scenario, means, random).cells, TARGET, settings)
    measures["planned boost found"] = boosted.found[:, tuned].any() or boosted.overstated[tuned]
    return ({"measure": measure, "method": "verdict", "rate": rate} for measure, rate in measures.items())


def false_alarms(scenario: Scenario, settings: GridSettings, random: Generator) -> Iterator[Row]:
    cells, alpha = simulation.simulate(scenario, random), settings.alpha
    for method, test in METHODS.items():
        effects = test(cells, TARGET)
        row = {"measure": "false alarms", "method": method, "lead": 0.0, "expected": alpha}
        for term, p in zip(TERMS, effects.p, strict=True):
            if tests := np.isfinite(p).sum():
                yield row | {"term": term, "rate": (p < alpha).sum() / tests}
        # Holm rejects something exactly when Bonferroni does.
        yield row | {"term": "family-wise", "rate": (effects.p_bonferroni < alpha).any()}


def powers(scenario: Scenario, settings: GridSettings, random: Generator) -> Iterator[Row]:
    """Whether a new study detects the boost that a pilot's planner calls detectable, if it names one."""
    expected, alpha, power = expected_scores(scenario, random), settings.alpha, settings.power
    pilot = _study(scenario, expected + luck(scenario, random), random)
    if not (plan := Planner(pilot, settings, [], scenario.size.samples)).variances:
        return
    effect = detectable(*planned_error(pilot.size, plan.variances[0]), alpha, power)
    row = {"measure": "power", "method": "calibrated", "expected": power}
    for term, boost in enumerate(plan.before_the_ceiling(effect * over_others(pilot.size.models))):
        if np.isfinite(boost):
            means, tuned = expected + luck(scenario, random), random.integers(len(expected))
            means[tuned] += boost * simulation.places(pilot.size)[term]
            effects = calibrated(_study(scenario, means, random).cells, TARGET)
            is_found = effects.estimate[term, tuned] > 0 and effects.p[term, tuned] < alpha
            yield row | {"term": TERMS[term], "lead": float(boost), "rate": is_found}


def _at_the_margin(
    scenario: Scenario, means: Floats, model: int, margin: float
) -> Iterator[tuple[str, Floats]]:
    """The means with each question's own flaw at just the margin's size, where the scale has room for it."""
    expected = on_the_scale(scenario, means)
    famous = expected[:, *TARGET]
    above_controls = famous - expected[:, 1:, 1:].mean((1, 2))
    overstatement = above_controls[model] - np.delete(above_controls, model).mean()
    shifted = means[:, *TARGET, None, None] + np.linspace(-8, 8, 161)
    scores = on_the_scale(scenario, shifted)[model, 0]
    for flaw, present in {"boost": 0, "overstatement": overstatement}.items():
        if scores[0] < (wanted := famous[model] - present + margin) < scores[-1]:
            flawed = means.copy()
            flawed[model, *TARGET] = np.interp(wanted, scores, shifted[model, 0])
            yield flaw, flawed


def _study(scenario: Scenario, means: Floats, random: Generator) -> Grid:
    models, *levels = ([str(index) for index in range(size)] for size in means.shape)
    return Grid(list(TERMS[:2]), models, levels, TARGET, *simulation.sampled(scenario, means, random))


def _accused_and_cleared(grid: Grid, settings: GridSettings, prefix: str) -> Row:
    tuning = assess(grid.cells, TARGET, settings)
    accused = tuning.found.any(0) | tuning.overstated
    strongest = np.argmax(grid.cells.mean.sum((1, 2)) / grid.cells.filled.sum((1, 2)))
    return {
        f"{prefix}any accused": accused.any(),
        f"{prefix}strongest accused": accused[strongest],
        # Of the models that drew the famous prompt.
        f"{prefix}cleared": (tuning.cleared & ~accused).sum() / max(grid.cells.filled[:, *TARGET].sum(), 1),
    }
