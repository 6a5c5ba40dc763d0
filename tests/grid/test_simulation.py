"""A quick version of the `simulate` target."""

from dataclasses import replace

import numpy as np
import pytest

from benchproof.grid.inference.scenarios import PUBLISHED, RIGHT_OR_WRONG
from benchproof.grid.inference.simulation import false_alarms, powers, rates, verdicts
from benchproof.stats.cells import Cells
from benchproof.stats.power import GridSize
from benchproof.stats.simulation import expected_scores, on_the_scale, sampled


@pytest.mark.slow
@pytest.mark.exhaustive
def test_the_calibrated_test_keeps_its_level_where_hc3_does_not():
    table = rates(false_alarms, "published design", 600, 0.05, 0.8)
    found = {(method, term): rate for method, term, rate in table["method", "term", "rate"].rows()}
    for term in ("row", "column", "cell"):
        assert 0.035 <= found["calibrated", term] <= 0.065
        assert found["hc3", term] > 0.08
    assert found["calibrated", "family-wise"] <= 0.075


@pytest.mark.slow
@pytest.mark.parametrize("setting", ["published design, mid-scale", "30 samples, near the ceiling"])
@pytest.mark.exhaustive
def test_the_planners_power_comes_true(setting):
    table = rates(powers, setting, 120, 0.05, 0.8)
    assert np.average(table["rate"], weights=table["studies"]) == pytest.approx(0.8, abs=0.07)


@pytest.mark.slow
@pytest.mark.exhaustive
def test_the_planners_design_clears_most_untuned_models():
    found = dict(rates(verdicts, "published design", 60, 0.05, 0.8)["measure", "rate"].rows())
    assert found["cleared"] < 0.5
    assert found["planned cleared"] == pytest.approx(found["predicted cleared"], abs=0.08)
    assert found["planned overstatement falsely clean"] < 0.1


@pytest.mark.parametrize("setting", [PUBLISHED, RIGHT_OR_WRONG])
def test_the_truth_that_a_false_clean_is_counted_against_is_the_mean_of_many_samples(setting):
    setting = replace(setting, size=GridSize(models=3, rows=2, columns=2, samples=20_000))
    random = np.random.default_rng(0)
    means = expected_scores(setting, random)
    drawn = Cells.of(*sampled(setting, means, random), means.shape)
    assert on_the_scale(setting, means) == pytest.approx(drawn.mean, abs=0.015)
