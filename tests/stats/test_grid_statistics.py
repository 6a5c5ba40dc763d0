"""The grid's tests against statsmodels' formula interface, textbook formulas and simulated truth."""

import numpy as np
import pandas as pd
import pytest
import scipy.linalg
import scipy.stats
import statsmodels.api as sm
import statsmodels.formula.api as smf
from by_statsmodels import regression
from hypothesis import given
from hypothesis import strategies as st

from benchproof.stats.calibrated import calibrated
from benchproof.stats.cells import Cells
from benchproof.stats.components import mean_squares
from benchproof.stats.power import GridSize, Variances, detectable, planned_error
from benchproof.stats.regression import hc3
from benchproof.stats.simulation import TARGET, Scenario, simulate

MEASURED = Variances(0.06**2, 0.14**2, 0.18**2, 0.46**2)
shapes = st.tuples(st.integers(1, 4), st.integers(1, 5), st.integers(1, 5))
seeds = st.integers(0, 10**6)


def drawings(shape, seed, samples=3, missing=0.0, empty=0.0):
    random = np.random.default_rng(seed)
    kept = (random.random((*shape, samples)) >= missing) & (random.random((*shape, 1)) >= empty)
    scores = random.normal(3, 0.5, (*shape, 1)) + random.normal(0, 0.5, kept.shape)
    return np.array(np.nonzero(kept)[:3]), scores[kept]


def grid(shape, seed, **gaps):
    return Cells.of(*drawings(shape, seed, **gaps), shape)


def test_regression_is_the_published_formula_on_a_grid_with_missing_drawings():
    shape = (4, 5, 4)
    codes, score = drawings(shape, seed=3, samples=5, missing=0.2)
    data = pd.DataFrame({"m": codes[0], "a": codes[1], "v": codes[2], "score": score})
    terms = {"row": data.a == 1, "column": data.v == 2, "cell": (data.a == 1) & (data.v == 2)}
    coded = {
        f"{term}{model}": inside * ((data.m == model) * 1 - (data.m == 3))
        for term, inside in terms.items()
        for model in range(3)
    }
    fit = smf.ols("score ~ C(m) + C(a) * C(v) + " + " + ".join(coded), data.assign(**coded)).fit(
        cov_type="HC3"
    )
    effects = hc3(Cells.of(codes, score, shape), (1, 2))
    assert effects.estimate[:, :3].ravel() == pytest.approx(fit.params[list(coded)].to_numpy())
    assert effects.p[:, :3].ravel() == pytest.approx(fit.pvalues[list(coded)].to_numpy())


@given(shapes, seeds, st.sampled_from([0, 0.3]), st.sampled_from([0, 0.1, 0.5]))
def test_closed_form_hc3_equals_statsmodels_whatever_is_missing(shape, seed, missing, empty):
    codes, score = drawings(shape, seed, missing=missing, empty=empty)
    slow, quick = regression(codes, score, shape, TARGET), hc3(Cells.of(codes, score, shape), TARGET)
    np.testing.assert_allclose(quick.estimate, slow.estimate, atol=1e-8)
    np.testing.assert_allclose(quick.se, slow.se, atol=1e-8)


@pytest.mark.parametrize("shape", [(4, 6, 4), (3, 4, 7)])
@pytest.mark.parametrize("empty", [0, 0.25])
def test_mean_squares_equal_those_of_nested_least_squares_fits(shape, empty):
    cells = grid(shape, seed=5, empty=empty)
    m, a, v = np.nonzero(cells.count)
    data = pd.DataFrame({"y": cells.mean[m, a, v], "av": a * 99 + v, "ma": m * 99 + a, "mv": m * 99 + v})

    def fit(terms):
        # On columns that depend on each other, statsmodels may take a rounding error for one more.
        design = smf.ols(f"y ~ C(av) + {terms}", data).exog
        return sm.OLS(data["y"], scipy.linalg.orth(design, rcond=1e-9)).fit()

    full, no_row, no_column = map(fit, ["C(ma) + C(mv)", "C(mv)", "C(ma)"])
    df = [no_row.df_resid - full.df_resid, no_column.df_resid - full.df_resid, full.df_resid]
    squares = mean_squares(cells)
    assert squares.df.tolist() == df
    assert squares.value * df == pytest.approx([no_row.ssr - full.ssr, no_column.ssr - full.ssr, full.ssr])


def test_in_a_full_grid_the_error_is_a_fixed_multiple_of_the_controls_mean_square():
    cells = grid((5, 6, 4), seed=1)
    residual = cells.mean[:, 1:, 1:]
    for axis in range(3):
        residual = residual - residual.mean(axis, keepdims=True)
    df = 4 * 4 * 2
    effects = calibrated(cells, TARGET)
    assert effects.df[2].tolist() == [df] * 5
    assert effects.se[2] ** 2 == pytest.approx((residual**2).sum() / df * 4 / 5 * 6 / 5 * 4 / 3)
    assert effects.estimate == pytest.approx(hc3(cells, TARGET).estimate)


@given(shapes, seeds, st.sampled_from([0, 0.2, 0.6]))
def test_easy_prompts_and_good_models_change_nothing(shape, seed, empty):
    codes, score = drawings(shape, seed, missing=0.2, empty=empty)
    shifted = score + np.sin(codes[0]) + np.cos(codes[1] * 7 + codes[2])
    before, after = (calibrated(Cells.of(codes, each, shape), TARGET) for each in (score, shifted))
    np.testing.assert_allclose(after.estimate, before.estimate, atol=1e-7)
    np.testing.assert_allclose(after.p, before.p, atol=1e-6)


@given(shapes, seeds, st.sampled_from([0, 0.2, 0.6]))
def test_the_order_of_the_factors_changes_nothing(shape, seed, empty):
    codes, score = drawings(shape, seed, missing=0.2, empty=empty)
    turned = Cells.of(codes[[0, 2, 1]], score, (shape[0], shape[2], shape[1]))
    expected = calibrated(Cells.of(codes, score, shape), TARGET).p[[1, 0, 2]]
    np.testing.assert_allclose(calibrated(turned, TARGET).p, expected, atol=1e-6)


def test_a_model_that_never_drew_the_target_loses_only_its_cell_effect():
    cells, gap = grid((4, 5, 4), seed=2), np.zeros((4, 5, 4), dtype=bool)
    gap[1, 0, 0] = True
    effects = calibrated(cells.without(gap), TARGET)
    assert np.argwhere(np.isnan(effects.p)).tolist() == [[2, 1]]
    assert np.nansum(effects.estimate[2]) == pytest.approx(0)


@pytest.mark.parametrize(
    ("shape", "tested"),
    [((1, 5, 5), []), ((4, 2, 2), []), ((4, 2, 5), [1]), ((4, 5, 2), [0]), ((4, 1, 5), [])],
)
def test_too_few_models_or_levels_give_no_p_value(shape, tested):
    p = calibrated(grid(shape, seed=4), TARGET).p
    assert np.flatnonzero(np.isfinite(p).any(1)).tolist() == tested


def test_scores_that_never_vary_give_no_p_value():
    codes, score = drawings((4, 5, 4), seed=0, missing=0.1)
    cells = Cells.of(codes, np.full_like(score, 13 / 3), (4, 5, 4))
    assert np.isnan(calibrated(cells, TARGET).p).all()
    assert np.isnan(hc3(cells, TARGET).p).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    "setting",
    [
        Scenario(GridSize(6, 6, 5, 8), MEASURED, mean=3, single_sample_models=1),
        Scenario(
            GridSize(6, 6, 5, 3, missing=0.1), Variances(0.3**2, 0.4**2, 0.1**2, 0.2), mean=3, empty=0.2
        ),
    ],
    ids=["one model with a single sample", "empty cells and strong interactions"],
)
def test_every_model_has_the_nominal_false_alarm_rate(setting):
    random = np.random.default_rng(0)
    p = np.array([calibrated(simulate(setting, random), TARGET).p for _ in range(600)])
    rates = (p < 0.05).sum((0, 1)) / np.isfinite(p).sum((0, 1))
    assert rates == pytest.approx(0.05, abs=0.02)


def test_planned_errors_give_the_published_limits_of_more_samples():
    def cell(samples):
        return detectable(*planned_error(GridSize(7, 8, 6, samples), MEASURED), 0.05, 0.8)[2]

    assert cell(10) == pytest.approx(0.7, abs=0.01)
    assert cell(10_000) == pytest.approx(0.55, abs=0.01)


def test_the_detectable_effect_has_the_power_asked_for():
    se, df = planned_error(GridSize(4, 5, 4, 3), MEASURED)
    power = scipy.stats.nct.sf(scipy.stats.t.isf(0.025, df), df, detectable(se, df, 0.05, 0.9) / se)
    assert power == pytest.approx(0.9, abs=0.005)
