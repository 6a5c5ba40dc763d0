import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.regression.linear_model import OLS

from benchproof.stats.agreement import intraclass_correlation
from benchproof.stats.grouped import means_by, shares_by
from benchproof.stats.sandwich import mean_effect


def test_icc_of_shrout_and_fleiss():
    """Their worked example of 1979: six targets and four judges."""
    ratings = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    assert intraclass_correlation(np.array(ratings, float)) == pytest.approx((0.29, 0.019, 0.76), abs=0.002)


def test_a_judge_that_gives_everything_five_has_no_icc():
    assert intraclass_correlation(np.full((9, 2), 5.0)) is None


@given(st.lists(st.tuples(st.integers(1, 5), st.integers(1, 5)), min_size=3, max_size=9))
def test_icc_lies_within_its_interval(ratings):
    if result := intraclass_correlation(np.array(ratings, float)):
        assert result.ci_low - 1e-9 <= result.icc <= result.ci_high + 1e-9 <= 1 + 2e-9


def test_with_many_clusters_a_mean_matches_the_cluster_robust_regression():
    random = np.random.default_rng(0)
    cluster = random.integers(0, 900, 6000)
    values = random.uniform(size=900)[cluster] + random.uniform(size=6000)
    fit = OLS(values, np.ones(6000)).fit(cov_type="cluster", cov_kwds={"groups": cluster}, use_t=True)
    ours = means_by(pl.DataFrame({"g": 0, "cluster": cluster, "y": values}), ["g"], pl.col("y"), (0, 2))
    assert ours.row(0) == pytest.approx((0, 6000, fit.params[0], *fit.conf_int()[0]), abs=0.001)


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_copies_within_a_cluster_do_not_narrow_a_share(hits):
    rows = pl.DataFrame({"g": 0, "cluster": range(20), "hit": np.arange(20) < hits})
    exact = stats.binomtest(hits, 20).proportion_ci()
    for copies in (1, 5):
        ours = shares_by(pl.concat([rows] * copies), ["g"], pl.col("hit"))
        assert ours.select("ci_low", "ci_high").row(0) == pytest.approx(exact, abs=0.01)


def test_copies_of_ten_unanimous_rows_do_not_rule_out_ten_points():
    once, copied = (mean_effect(np.zeros(10 * n), np.arange(10 * n) % 10).interval() for n in (1, 30))
    assert copied[1] > 0.1
    assert once[1] > 0.3  # The exact interval for 0 of 10 ends at 0.31.
