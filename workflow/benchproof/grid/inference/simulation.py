"""simulation.csv: the error rates and power of the verdicts, the planner and both regressions."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from benchproof.core.results import Tables
from benchproof.files.tables import table_of
from benchproof.grid.inference.placebo import METHODS
from benchproof.grid.inference.scenarios import EVEN, UNEVEN, WITH_BOOST
from benchproof.grid.inference.trials import TERMS, pilot_and_planned, planned_power
from benchproof.stats.cells import Floats
from benchproof.stats.simulation import TARGET, simulate

Measured = tuple[str, str, str, str | None, float | None, float | None, float, float, int]


def simulate_studies(studies: int, alpha: float, power: float) -> Tables:
    rows = [row for name in EVEN | UNEVEN for row in verdicts(name, studies, alpha, power)]
    rows += [row for name in EVEN for row in false_alarms(name, studies, alpha)]
    rows += [row for name in WITH_BOOST for row in powers(name, studies, alpha, power)]
    return {"simulation": table_of("grid/simulation", rows).with_columns(simulated=True)}


def verdicts(name: str, studies: int, alpha: float, power: float) -> Iterator[Measured]:
    random, measures = np.random.default_rng(list(name.encode())), defaultdict(list)
    for _ in range(studies):
        for measure, value in pilot_and_planned((EVEN | UNEVEN)[name], random, alpha, power).items():
            measures[measure].append(value)
    for measure, values in measures.items():
        yield name, measure, "verdict", None, None, None, *_mean_and_error(np.array(values, dtype=float))


def false_alarms(name: str, studies: int, alpha: float) -> Iterator[Measured]:
    random = np.random.default_rng(list(name.encode()))
    grids = (simulate(EVEN[name], random) for _ in range(studies))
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


def powers(name: str, studies: int, alpha: float, power: float) -> Iterator[Measured]:
    """Over the studies for which the planner predicts it: it does not where the scale leaves no room."""
    random = np.random.default_rng(list(name.encode()))
    trials = [planned_power(WITH_BOOST[name], random, alpha, power) for _ in range(studies)]
    for term in TERMS:
        if outcomes := [trial[term] for trial in trials if term in trial]:
            boost, detected = np.array(outcomes, dtype=float).T
            yield name, "power", "calibrated", term, float(boost.mean()), power, *_mean_and_error(detected)


def _mean_and_error(per_study: Floats) -> tuple[float, float, int]:
    return float(per_study.mean()), float(per_study.std() / np.sqrt(len(per_study))), len(per_study)
