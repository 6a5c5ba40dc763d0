import csv

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import special, stats

from benchproof.grid.twins.benchmark import Benchmark, Sides
from benchproof.grid.twins.compare import compare
from benchproof.grid.twins.families import Family
from benchproof.stats.reference_curve import SCATTERS, SHAPE, honest_references, predict
from benchproof.stats.surprise import Standout, rank_p, rasch, surprise


def test_rasch_agrees_with_a_logistic_regression_on_an_incomplete_table():
    rng = np.random.default_rng(0)
    count = rng.integers(100, 200, (5, 8)) * (rng.random((5, 8)) > 0.15)
    right = rng.binomial(count, special.expit(rng.normal(size=(5, 1)) + rng.normal(size=8)))
    model, item = np.nonzero(count)
    terms = np.hstack([np.eye(5)[model], np.eye(8)[item, 1:]])
    fitted = sm.GLM(
        np.c_[right[model, item], (count - right)[model, item]], terms, sm.families.Binomial()
    ).fit()
    skill, ease = rasch(right / np.maximum(count, 1), count)
    assert special.expit(skill[model] + ease[item]) == pytest.approx(fitted.fittedvalues, abs=0.003)


def test_surprise_treats_every_item_alike():
    rng = np.random.default_rng(1)
    share, count, order = rng.integers(0, 11, (5, 12)) / 10, np.full((5, 12), 10.0), rng.permutation(12)
    assert surprise(share[:, order], count) == pytest.approx(surprise(share, count)[:, order])


def test_rank_p_counts_the_columns_in_which_any_row_stands_as_high():
    assert rank_p(np.array([[3, 1, 0, 2], [1.5, 0, 2.5, -1], [-1, -2, -2, 0]])) == pytest.approx(
        [0.25, 0.75, 1]
    )


def test_prompts_are_combined_as_stouffer_would_and_ranked_among_all_sums():
    z = np.random.default_rng(5).normal(size=(2, 1, 2000))
    z[:, 0, 0] = 1
    parts = [Standout(np.array([p]), each, np.zeros(1)) for p, each in zip([0.03, 0.2], z, strict=True)]
    together = Standout.summed(parts)
    assert together.student == pytest.approx(stats.combine_pvalues([0.03, 0.2], "stouffer").pvalue, rel=0.01)
    assert rank_p(together.z) == pytest.approx(np.mean(z[0].T + z[1] >= 2), abs=0.01)


@pytest.mark.slow
def test_all_prompts_together_find_more_tuned_models_and_accuse_no_honest_one():
    rng, found = np.random.default_rng(7), []
    for _ in range(12):
        logit = rng.normal(size=(7, 1)) + rng.normal(size=(3, 1, 20)) + rng.normal(0, 0.5, (3, 7, 20))
        logit[:, 0, 0] += 2
        families = [
            Family("f", each, np.full(each.shape, 20.0))
            for each in rng.binomial(20, special.expit(logit)) / 20
        ]
        found.append([each.models.found for each in compare(families, 0.05)])
    tuned, honest = np.array(found)[..., 0], np.array(found)[..., 1:]
    assert tuned[:, -1].mean() > 2 * tuned[:, :-1].mean()
    assert not honest.any()


@pytest.mark.slow
@pytest.mark.exhaustive
def test_honest_models_that_differ_in_their_liking_for_a_benchmark_are_seldom_accused():
    rng, accused = np.random.default_rng(6), 0
    for _ in range(1000):
        logit = rng.normal(size=(8, 1)) + rng.normal([0.7, 0], 1.5, (1000, 1, 2))
        logit[..., 0] += rng.normal(0, 0.4, 8)
        right = 1.0 * (rng.random(logit.shape) < special.expit(logit))
        accused += (Benchmark(Sides(*right.T, 1), None).against_models(0.05).p <= 0.05).any()
    assert accused <= 60


def test_the_curve_agrees_with_conditioning_a_joint_normal():
    rng = np.random.default_rng(2)
    skill, gap, variance = rng.normal(size=6), rng.normal(0.3, 0.1, 6), rng.uniform(0.002, 0.01, 6)
    terms = np.vander(skill - skill.mean(), 3, increasing=True) * SHAPE
    joint = terms @ terms.T + np.diag(variance + SCATTERS[20] ** 2)
    weights = np.linalg.solve(joint[1:, 1:], joint[1:, 0])
    predicted = predict(skill, gap, variance, np.ones(6, dtype=bool))
    assert predicted.mean[20, 0] == pytest.approx(weights @ gap[1:])
    assert predicted.sd[20, 0] ** 2 == pytest.approx(joint[0, 0] - weights @ joint[1:, 0])


def test_a_benchmarks_gap_is_close_to_the_paired_t_interval():
    scores = np.random.default_rng(3).binomial(1, [0.7, 0.5], (400, 1, 2)).astype(float)
    gap = compare([Family("f", each, np.ones((1, 2))) for each in scores], 0.05)[0].models.gap
    expected = stats.ttest_rel(scores[:, 0, 0], scores[:, 0, 1]).confidence_interval()
    assert (gap.low[0], gap.high[0]) == pytest.approx(tuple(expected), abs=0.001)


@pytest.mark.slow
@pytest.mark.parametrize(("families", "twins", "samples"), [(1, 19, 10), (60, 1, 1)])
def test_harder_twins_accuse_nobody_beyond_the_level(families, twins, samples):
    rng, accused = np.random.default_rng(4), 0
    for _ in range(80):
        logit = (
            rng.normal(size=(6, 1))
            + rng.normal(size=(families, 1, twins + 1))
            - 1.5 * (np.arange(twins + 1) > 0)
        )
        shares = rng.binomial(samples, special.expit(logit + rng.normal(0, 0.5, logit.shape))) / samples
        accused += compare([Family("f", each, np.full(each.shape, 1.0 * samples)) for each in shares], 0.05)[
            0
        ].models.found.any()
    assert accused <= 6


def test_the_curve_finds_the_models_that_constat_contaminated(shared_data):
    with (shared_data / "twins/constat/gsm8k_synthetic.csv").open() as file:
        rows = list(csv.DictReader(file))
    famous, twins, famous_sd, twin_sd, clean = (
        np.array([float(row[name] or "nan") for row in rows])
        for name in ("score_model", "score_model_ref", "score_model_std", "score_model_ref_std", "no_cont")
    )
    planted = np.array(["contamination-models" in row["model"] for row in rows])
    top, skill = special.ndtri(famous), special.ndtri(twins)
    variance = (famous_sd / stats.norm.pdf(top)) ** 2 + (twin_sd / stats.norm.pdf(skill)) ** 2
    expected = predict(skill, top - skill, variance, honest_references(skill, top - skill, variance, 0.05))
    found = expected.above(top - skill) * len(rows) <= 0.05
    error = np.abs(special.ndtr(skill + expected.quantile(0.5)) - clean)[planted].mean()
    assert found[planted].sum() == 14
    assert all(float(row["p_value"]) < 0.001 for row in np.array(rows)[found & ~planted])  # ConStat's own
    assert error < 0.04  # ConStat's own is 4.0 points
