"""simulation.csv: the error rates and power of both tests on simulated studies like the published one."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchproof.core.results import Tables
from benchproof.files.tables import table_of
from benchproof.grid.inference.placebo import METHODS
from benchproof.stats.calibrated import calibrated
from benchproof.stats.cells import Floats
from benchproof.stats.power import Design, Variances, detectable, over_others, planned_error, predicted_power
from benchproof.stats.simulation import HIGHEST, TARGET, Setting, simulate

# As measured on the scores of "Are AI labs pelicanmaxxing?" (Castillo, 2026).
MEASURED = Variances(row=0.06**2, column=0.14**2, cell=0.18**2, sample=0.46**2)
PUBLISHED = Setting(Design(models=7, rows=8, columns=6, samples=3, missing=0.1), MEASURED, mean=4.3)
TEN_SAMPLES = replace(PUBLISHED, design=replace(PUBLISHED.design, samples=10))
SMALL = replace(PUBLISHED, design=Design(models=4, rows=5, columns=4, samples=3, missing=0.1))

WITHOUT_BOOST = {
    "published design": PUBLISHED,
    "very uneven noise": replace(PUBLISHED, noise_ratio=4),
    "10% of cells empty": replace(PUBLISHED, empty=0.1),
    "unequal samples": replace(PUBLISHED, single_sample_models=2),
    "small grid": SMALL,
}
# A boost needs room on the scale. The last setting shows what happens without it.
WITH_BOOST = {
    "published design, mid-scale": replace(PUBLISHED, mean=2.7),
    "10 samples, mid-scale": replace(TEN_SAMPLES, mean=2.7),
    "small grid, mid-scale": replace(SMALL, mean=2.7),
    "published design, near the ceiling": PUBLISHED,
}
TERMS = ("row", "column", "cell")
Row = tuple[str, str, str, str, float, float | None, float, float]


def simulate_studies(studies: int, alpha: float, power: float) -> Tables:
    rows = [row for name in WITHOUT_BOOST for row in false_alarms(name, studies, alpha)]
    rows += [row for name in WITH_BOOST for row in powers(name, studies, alpha, power)]
    return {
        "simulation": table_of("grid/simulation", [(*row, studies) for row in rows]).with_columns(
            simulated=True
        )
    }


def false_alarms(name: str, studies: int, alpha: float) -> Iterator[Row]:
    random = np.random.default_rng(list(name.encode()))
    grids = (simulate(WITHOUT_BOOST[name], random) for _ in range(studies))
    results = np.array([[test(cells, TARGET).p for test in METHODS.values()] for cells in grids])
    for method, p in zip(METHODS, results.swapaxes(0, 1), strict=True):
        tests = np.isfinite(p).sum(2)
        for index, term in enumerate(TERMS):
            if (tested := tests[:, index] > 0).any():
                shares = (p[tested, index] < alpha).sum(1) / tests[tested, index]
                yield name, "false alarms", method, term, 0.0, alpha, *_mean_and_error(shares)
        # Holm rejects something exactly when Bonferroni does.
        any_alarm = (p * tests.sum(1)[:, None, None] < alpha).any((1, 2))
        yield name, "false alarms", method, "family-wise", 0.0, alpha, *_mean_and_error(any_alarm * 1.0)


def powers(name: str, studies: int, alpha: float, power: float) -> Iterator[Row]:
    """Give one model the boost that the planner calls detectable, and count how often it is detected."""
    setting, random = WITH_BOOST[name], np.random.default_rng(list(name.encode()))
    design = setting.design
    se, df = planned_error(design, setting.variances)
    effect = detectable(se, df, alpha, power)
    predicted, leads = predicted_power(effect, se, df, alpha), effect * over_others(design.models)
    has_room = setting.mean + leads.max() < HIGHEST
    row, column = np.indices((design.rows, design.columns)) == np.reshape(TARGET, (2, 1, 1))
    places = [row, column, row & column]
    for index, term in enumerate(TERMS):
        boost = np.zeros((design.models, design.rows, design.columns))
        boost[0, places[index]] = leads[index]
        results = (calibrated(simulate(setting, random, boost), TARGET) for _ in range(studies))
        detected = np.array([each.estimate[index, 0] > 0 and each.p[index, 0] < alpha for each in results])
        expected = float(predicted[index]) if has_room else None
        yield name, "power", "calibrated", term, leads[index], expected, *_mean_and_error(detected * 1.0)


def _mean_and_error(per_study: Floats) -> tuple[float, float]:
    return float(per_study.mean()), float(per_study.std() / np.sqrt(len(per_study)))
