"""A quick version of the `simulate` target."""

import pytest

from benchproof.grid.inference.simulation import false_alarms, powers


def test_the_calibrated_test_keeps_its_level_where_hc3_does_not():
    rows = false_alarms("published design", studies=600, alpha=0.05)
    rates = {(method, term): rate for _, _, method, term, _, _, rate, _ in rows}
    for term in ("row", "column", "cell"):
        assert 0.035 <= rates["calibrated", term] <= 0.065
        assert rates["hc3", term] > 0.08
    assert rates["calibrated", "family-wise"] <= 0.075


def test_the_planners_power_is_within_five_points_of_the_simulated():
    rows = powers("published design, mid-scale", studies=400, alpha=0.05, power=0.8)
    predicted, simulated = zip(*((expected, rate) for *_, expected, rate, _ in rows), strict=True)
    assert predicted == pytest.approx([0.8] * 3, abs=0.005)
    assert simulated == pytest.approx(predicted, abs=0.05)
