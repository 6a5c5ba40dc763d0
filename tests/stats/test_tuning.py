"""The test for tuning, the overstatement and the likeness of scenes, against formulas and simulated truth."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchproof.grid.inference.scenarios import MID_SCALE, PUBLISHED, UNEVEN
from benchproof.stats.boosts import boosts
from benchproof.stats.calibrated import calibrated
from benchproof.stats.cells import Cells
from benchproof.stats.clearing import before_the_ceiling
from benchproof.stats.likeness import alike, likeness
from benchproof.stats.overstatement import overstatement
from benchproof.stats.power import GridSize, over_others
from benchproof.stats.simulation import TARGET, expected_scores, luck, sampled, simulate
from benchproof.stats.tuning import Standard, assess, famous_and_controls

STANDARD = Standard((1, 5), rule_out_boost=0.5, alpha=0.05)
EVERYONE = np.ones(7, bool)


def overstated_by(cells):
    return overstatement(
        cells.by_prompt(), *famous_and_controls(cells, TARGET), np.ones(len(cells.count), bool)
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "uneven skill, famous prompt harder, controls at the ceiling",
        "right or wrong, famous prompt harder",
        "uneven skill, famous row harder",
    ],
)
def test_a_hard_famous_prompt_accuses_nobody_where_the_calibrated_test_does(name):
    setting, random = UNEVEN[name], np.random.default_rng(0)
    standard = Standard(setting.scale, np.ptp(setting.scale) / 8, 0.05)
    studies = [simulate(setting, random) for _ in range(80)]
    verdicts = [assess(cells, TARGET, standard) for cells in studies]
    effects = [calibrated(cells, TARGET) for cells in studies]
    assert np.mean([each.found.any() or each.overstated.any() for each in verdicts]) <= 0.05
    assert np.mean([((each.p_bonferroni < 0.05) & (each.estimate > 0)).any() for each in effects]) > 0.25


def test_two_tuned_models_are_both_found_and_the_rest_are_not_compared_with_them():
    boost = np.zeros((7, 8, 6))
    boost[:2, *TARGET] = 2.3, 1.9
    setting = replace(MID_SCALE, famous_samples=30)
    found = [
        assess(simulate(setting, np.random.default_rng(seed), boost), TARGET, STANDARD) for seed in range(20)
    ]
    both = [each for each in found if each.found[2, :2].all()]
    assert len(both) >= 16
    assert np.mean([each.overstatement.estimate[2:] for each in both]) == pytest.approx(0, abs=0.01)


def test_the_overstatement_is_the_sum_of_the_three_boosts():
    cells = simulate(replace(PUBLISHED, size=GridSize(7, 8, 6, 3)), np.random.default_rng(0))
    boosts_found = calibrated(cells, TARGET).estimate * over_others(7)
    assert overstated_by(cells).estimate == pytest.approx(boosts_found.sum(0))


def test_with_two_models_and_many_samples_the_overstatement_has_welchs_interval():
    random = np.random.default_rng(0)
    scores = random.normal(3, [[[0.5], [0.2]], [[0.3], [0.4]]], (2, 2, 400))
    cells = Cells.of(np.indices(scores.shape).reshape(3, -1)[:2], scores.ravel(), (2, 2))
    ours = overstatement(cells, 0, np.array([False, True]), np.ones(2, bool))
    welch = stats.ttest_ind(scores[0, 0] - scores[0, 1], scores[1, 0] - scores[1, 1], equal_var=False)
    low, high = welch.confidence_interval()
    assert ours.estimate[0] == pytest.approx((low + high) / 2)
    assert ours.margin(0.05)[0] == pytest.approx((high - low) / 2, rel=0.04)


@pytest.mark.parametrize(("samples", "famous_samples"), [(1, 1), (3, 3), (3, 30)])
def test_the_overstatements_interval_covers_the_truth(samples, famous_samples):
    setting = replace(MID_SCALE, mean=3, size=GridSize(7, 8, 6, samples, 0.1), famous_samples=famous_samples)
    random, covered = np.random.default_rng(1), []
    for _ in range(150):
        means = expected_scores(setting, random) + luck(setting, random)
        gap = means[:, 0, 0] - means[:, 1:, 1:].mean((1, 2))
        found = overstated_by(Cells.of(*sampled(setting, means, random), means.shape))
        missed = np.abs(found.estimate - (gap - gap.mean()) * 7 / 6) > found.margin(0.05)
        covered += list(~missed[np.isfinite(found.se)])
    assert 0.935 <= np.mean(covered) <= 0.99


@settings(max_examples=15)
@given(st.integers(0, 999), st.sampled_from([0, 0.2]))
def test_the_scales_units_and_the_order_of_the_factors_change_nothing(seed, empty):
    cells = simulate(replace(PUBLISHED, empty=empty), np.random.default_rng(seed))
    turned = Cells(cells.count.mT, cells.filled.mT * (cells.mean.mT - 1) * 25, cells.squares.mT * 625)
    p = boosts(cells, TARGET, (1, 5), EVERYONE).p
    assert boosts(turned, TARGET, (0, 100), EVERYONE).p[[1, 0, 2, 3]] == pytest.approx(
        p, abs=1e-6, nan_ok=True
    )


def test_a_boost_is_sized_for_what_the_top_of_the_scale_cuts_off():
    room = np.array([0, 0.5, 2, 2])
    needed = before_the_ceiling(np.array([0.3, 0.625, 1.1]), room)
    assert np.minimum(needed[:2, None], room).mean(1) == pytest.approx([0.3, 0.625])
    assert np.isnan(needed[2])


def scenes(random, famous_drawings):
    """Models x prompts, each with its own taste in scenery."""
    odds = np.exp(sum(random.normal(0, 0.7, size) for size in [(4, 1, 8), (20, 8), (4, 20, 8)]) - 1)

    def drawn(model, prompt):
        seen = random.random((3 if prompt else famous_drawings, 8)) < odds[model, prompt] / (
            1 + odds[model, prompt]
        )
        return [[*map(str, np.flatnonzero(each)), random.choice(["left", "right"])] for each in seen]

    return [[drawn(model, prompt) for prompt in range(20)] for model in range(4)]


@pytest.mark.slow
@pytest.mark.exhaustive
def test_one_models_copied_scene_is_found_and_honest_scenes_seldom_are():
    random, alarms, found = np.random.default_rng(0), [], []
    for _ in range(40):
        cells = np.array([[*map(alike, model)] for model in scenes(random, 10)])
        alarms.append((likeness(cells, 0, 0.05).p < 0.05 / 4).any())
        cells[0, 0] = alike([["sun", "right"]] * 10)
        found.append(likeness(cells, 0, 0.05).p[0] < 0.05 / 4)
    assert np.mean(alarms) <= 0.05
    assert np.mean(found) >= 0.7
