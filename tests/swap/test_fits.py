"""The fits and their intervals, against statsmodels and a known truth."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit

from benchproof.stats.bradley_terry import Games, fit
from benchproof.stats.sandwich import effect
from swap.arena import STRENGTHS, audit, board, simulate


def test_the_fit_and_its_clustered_errors_are_statsmodels():
    rng = np.random.default_rng(0)
    a, question = rng.integers(4, size=3000), np.repeat(np.arange(500), 6)
    b = (a + rng.integers(1, 4, size=3000)) % 4
    quality = np.arange(4) / 2 + rng.normal(size=(500, 4))
    won = (rng.random(3000) < expit(quality[question, a] - quality[question, b])) * 1.0
    design = (np.eye(4)[a] - np.eye(4)[b])[:, 1:]
    oracle = sm.Logit(won, design).fit(disp=0, cov_type="cluster", cov_kwds={"groups": question})
    strength = fit(Games(a, b, won, np.ones(3000), question, 4)).strength
    lead = (np.eye(4) - np.eye(4)[0])[1:]
    assert lead @ strength.value == pytest.approx(oracle.params)
    assert np.sqrt(np.diag(lead @ strength.covariance @ lead.T)) == pytest.approx(oracle.bse, rel=0.01)

    side, held = rng.choice([-1.0, 1], 3000), rng.normal(size=3000)
    oracle = sm.OLS(won, np.column_stack([side, held, np.eye(4)[a]])).fit(
        cov_type="cluster", cov_kwds={"groups": question}
    )
    found = effect(won, side, question, a, [held])
    assert (found.value, found.error) == pytest.approx((oracle.params[0], oracle.bse[0]), rel=0.01)


@pytest.mark.slow
def test_intervals_against_a_baseline_allow_for_each_questions_effect():
    rng, question, model = np.random.default_rng(2), np.repeat(np.arange(80), 5), np.tile(np.arange(1, 6), 80)
    odds = []
    for _ in range(200):
        gap = rng.normal(model / 5 - 0.6)
        won = rng.random(400) < expit(STRENGTHS[model - 1] + rng.normal(size=80)[question] + gap)
        odds.append(fit(Games(model, 0 * model, won * 1.0, np.ones(400), question, 6), gap[:, None]).log_odds)
    truth = expit(STRENGTHS + rng.normal(size=(100_000, 1))).mean(0)
    covered = [
        (expit(each.value - each.half_width)[1:] < truth) & (truth < expit(each.value + each.half_width)[1:])
        for each in odds
    ]
    assert 0.93 <= np.mean(covered) <= 0.97


@pytest.mark.slow
def test_control_recovers_the_strengths_that_position_and_length_distort():
    result = audit(simulate(np.random.default_rng(4), STRENGTHS, 40_000, 1, first=1, longer=2)[0])
    found = {
        method: [row["strength"] for row in board(result, method).values()]
        for method in ("fitted", "controlled")
    }
    assert found["controlled"] == pytest.approx(STRENGTHS, abs=0.1)
    assert found["fitted"] != pytest.approx(STRENGTHS, abs=0.1)
