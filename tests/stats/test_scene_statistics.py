"""Run this file as a script to measure the error rates that docs/methods.md quotes."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from benchproof.stats.likeness import alike
from benchproof.stats.scenes import count_surprise, overlap_surprise

TARGET = (0, 0)


def simulate(random, shape=(8, 6, 7, 3), memorised=0.0, base_rate=0.4):
    """The two p-values of one study in which models, prompts and their pairings all have habits."""
    rows, columns, models, samples = shape

    def habits(things, row, column, cell, model, pairing):
        sizes = [(rows, 1, 1), (1, columns, 1), (rows, columns, 1), (1, 1, models), (rows, columns, models)]
        spreads = (row, column, cell, model, pairing)
        return sum(random.normal(0, sd, (*size, 1, things)) for sd, size in zip(spreads, sizes, strict=True))

    drawn = random.random(shape) > 0.1
    right = random.random(shape) < expit(base_rate + habits(1, 0.8, 0.9, 0.3, 0.5, 1.0))[..., 0]
    left = ~right & (random.random(shape) < 0.5)
    popularity = -0.5 - 1.5 * np.log(np.arange(1, 41))
    elements = random.random((*shape, 40)) < expit(popularity + habits(40, 0.5, 1.0, 0.4, 0.8, 1.0))
    copies = random.random((models, samples)) < memorised
    right[TARGET][copies], left[TARGET][copies] = True, False
    elements[TARGET][copies] = np.arange(40) < 4

    drawings = drawn.sum(axis=(2, 3)).astype(float)
    counts = max(((side & drawn).sum(axis=(2, 3)) for side in (right, left)), key=lambda side: side[TARGET])
    overlaps = np.zeros((rows, columns))
    for cell in np.ndindex(rows, columns):
        overlaps[cell] = alike([np.flatnonzero(scene).tolist() for scene in elements[cell][drawn[cell]]])[1]
    results = count_surprise(counts, drawings, TARGET), overlap_surprise(overlaps, drawings, TARGET)
    return [result.p * sides if result else 1 for result, sides in zip(results, (2, 1), strict=True)]


def alarm_rates(studies, shape=(8, 6, 7, 3), **settings):
    """Facing and overlap at p < 0.05, then both after adjusting for the number of cells."""
    random = np.random.default_rng(0)
    p = np.array([simulate(random, shape, **settings) for _ in range(studies)])
    return np.r_[(p < 0.05).mean(axis=0), (p * shape[0] * shape[1] < 0.05).mean(axis=0)]


@pytest.mark.slow
@pytest.mark.exhaustive
def test_false_alarms_stay_near_the_nominal_rate():
    facing, overlap, *_ = alarm_rates(200, (5, 4, 4, 3))
    assert facing < 0.07
    assert 0.01 < overlap < 0.09


def test_a_scene_that_every_model_copies_is_found():
    facing, _, _, overlap_adjusted = alarm_rates(20, memorised=1, base_rate=-0.5)
    assert facing > 0.5
    assert overlap_adjusted == 1


@given(st.lists(st.sets(st.sampled_from("abcde")), min_size=2, max_size=8))
def test_overlap_is_the_mean_cosine_of_all_pairs(scenes):
    cosines = [len(a & b) / np.sqrt(len(a) * len(b) or 1) for a, b in combinations(scenes, 2)]
    variance = np.var(cosines) / max(len(cosines) - 1, 1)
    assert alike(scenes) == pytest.approx((len(scenes), np.mean(cosines), variance), abs=1e-9)


def test_unanimity_is_no_surprise_in_a_unanimous_column():
    drawings, counts = np.full((6, 6), 20.0), np.full((6, 6), 10.0)
    counts[TARGET] = 20
    assert count_surprise(counts, drawings, TARGET).p < 0.001
    counts[:, 0] = 20
    assert count_surprise(counts, drawings, TARGET).p > 0.5


@pytest.mark.parametrize("test", [count_surprise, overlap_surprise])
def test_no_p_value_where_the_other_cells_cannot_predict_the_target(test):
    values = np.random.default_rng(0).random((5, 5))
    alone_in_its_row, undrawn = np.full((2, 5, 5), 9.0)
    alone_in_its_row[0, 1:] = undrawn[TARGET] = 0
    assert test(values, np.full((5, 5), 9.0), TARGET) is not None
    assert test(values, alone_in_its_row, TARGET) is None
    assert test(values, undrawn, TARGET) is None
    assert test(values, np.zeros((5, 5)), TARGET) is None
    assert test(values[:2, :2], np.full((2, 2), 9.0), TARGET) is None


if __name__ == "__main__":
    print("setting: facing, overlap, facing adjusted, overlap adjusted")
    for shape in [(8, 6, 7, 3), (4, 3, 3, 2), (8, 6, 1, 10)]:
        print(shape, alarm_rates(2000, shape), flush=True)
    for memorised in (0.5, 1):
        print(f"{memorised:.0%} of the target copied", alarm_rates(500, memorised=memorised), flush=True)
