"""Intervals from a round's labels hold the true rate."""

import numpy as np
import pytest

from benchproof.stats.prediction_powered import corrected
from labelling import playback


def test_the_chance_of_a_draw_is_allowed_for():
    """A model wins far more against the rare rival, whose pairs are drawn five times as often."""
    rng, rows = np.random.default_rng(0), np.arange(4000)
    chance, rate = np.where(rows < 1000, 0.25, 0.05), np.where(rows < 1000, 0.9, 0.3)
    ends = []
    for _ in range(200):
        label = np.where(rng.random(4000) < chance, rng.random(4000) < rate, np.nan)
        ends.append(corrected(rng.random(4000), label, rows, 0 * rows, 1, 1 / chance)[1:3])
    assert np.mean([low < rate.mean() < high for low, high in ends]) > 0.92


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "table"),
    [
        (playback.nq301, "scores/nq301/answers.csv"),
        (playback.arena, "judge-logs/arena_human_3judges/votes.csv"),
    ],
)
@pytest.mark.exhaustive
def test_real_labels_played_back_are_covered_wherever_it_stops(
    shared_data, study, table, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    study = study(shared_data / table)
    looks = [[*playback.played_back(*study, seed)][-1] for seed in range(2)]
    assert np.mean([*map(playback.coverage, looks)]) >= 0.9
    assert all(look.labels <= 1_600 for look in looks)
