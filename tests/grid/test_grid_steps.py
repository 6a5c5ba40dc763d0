"""Each kind of next step, read from its words and followed: the pilot's scores stay, and more are added."""

import re

import numpy as np
import polars as pl
import pytest

from benchproof.grid.drawings.table import Drawings
from benchproof.grid.inference.bounds import bounds_table
from benchproof.grid.inference.grid import Grid, Settings
from benchproof.grid.inference.overstatement import overstatement_table
from benchproof.grid.inference.planning import plan_designs
from benchproof.grid.inference.questions import OVERSTATED, answers
from benchproof.stats.tuning import assess

SETTINGS = Settings({"animal": "0", "vehicle": "0"}, 0.05, 0.8, 0.5, (1, 5), asks_models=True)
STUDIES = 25
COSTS = pl.DataFrame({"stage": "grid_draw", "calls": 1000, "cost_usd": 10.0})
ADDED = {
    "models": r"(\d+) models? to",
    "rows": r"(\d+) levels? of animal",
    "columns": r"(\d+) levels? of veh",
}


class World:
    """Scores with the published study's variances, of which a config takes the first so many."""

    def __init__(self, seed, **config):
        self.config = {"models": 4, "rows": 5, "columns": 4, "samples": 3, "famous_samples": 3} | config
        self.seed, random = seed, np.random.default_rng(seed)
        luck = [(0.06, (25, 25, 1)), (0.14, (25, 1, 25)), (0.18, (25, 25, 25)), (0.3, (25, 25))]
        self.means = 2.8 + sum(random.normal(0, sd, shape) for sd, shape in luck)
        self.means[:, 0, 0] -= self.means[:, 0, 0].mean() - 2.8  # The famous prompt is of usual difficulty.

    def scores(self):
        parts = []
        for cell in np.ndindex(*(self.config[key] for key in ADDED)):
            count = self.config["samples" if any(cell[1:]) else "famous_samples"]
            drawn = np.random.default_rng([self.seed, *cell]).normal(self.means[cell], 0.46, count)
            parts += [(*map(str, cell), sample, "ok", score) for sample, score in enumerate(drawn.clip(1, 5))]
        return pl.DataFrame(parts, ["model", *SETTINGS.targets, "sample", "status", "score"], orient="row")

    def verdicts(self):
        drawings = Drawings.of(self.scores(), SETTINGS.targets)
        grid = Grid.of(drawings)
        tuning = assess(grid.cells, grid.target, SETTINGS.standard)
        tests = {"bounds": bounds_table(grid, tuning, SETTINGS)}
        tests["overstatement"] = overstatement_table(grid, tuning, SETTINGS.alpha)
        _, steps = plan_designs(drawings, grid, tests["bounds"], COSTS, SETTINGS)
        return [each for each in answers(tests, steps) if each.question == OVERSTATED]

    def tuning(self):
        grid = Grid.of(Drawings.of(self.scores(), SETTINGS.targets))
        return assess(grid.cells, grid.target, SETTINGS.standard)

    def follow(self, step):
        before = len(self.scores())
        self.config |= {key: int(value) for key, value in re.findall(r"grid\.(\w+): (\d+)", step)}
        for key, words in ADDED.items():
            self.config[key] += sum(map(int, re.findall(words, step)))
        added = len(self.scores()) - before
        assert added > 0
        assert f"({added:,} drawings, about ${added * 10 / before:,.2f})" in step
        return added


@pytest.mark.slow
@pytest.mark.parametrize("models", [3, 4])
@pytest.mark.exhaustive
def test_more_samples_clear_as_many_models_as_promised(models):
    promised, cleared, added = [], [], []
    for world in (World(seed, models=models) for seed in range(STUDIES)):
        for step in {each.next_step for each in world.verdicts() if "should clear" in each.next_step}:
            promised.append([int(share) / 100 for share in re.findall(r"(\d+)%", step)])
            added.append(world.follow(step))
            cleared += list(world.tuning().cleared)
    share, low, high = np.mean(promised, 0)
    assert np.mean(cleared) == pytest.approx(share, abs=0.12)
    assert low < np.mean(cleared) < high
    assert np.median(added) < 400


@pytest.mark.slow
@pytest.mark.exhaustive
def test_a_model_that_a_large_study_leaves_open_is_cleared_as_often_as_promised():
    cleared = []
    for world in (World(seed, models=7, rows=8, samples=3, famous_samples=40) for seed in range(STUDIES)):
        above_controls = world.means[:7, 0, 0] - world.means[:7, 1:8, 1:4].mean((1, 2))
        world.means[0, 0, 0] += 0.25 - (above_controls[0] - above_controls[1:].mean())
        if "a chance of 80% to clear a model that is overstated by 0.25" in (
            step := world.verdicts()[0].next_step
        ):
            world.follow(step)
            cleared.append(world.tuning().cleared[0])
    assert len(cleared) >= 4
    assert np.mean(cleared) >= 0.6


@pytest.mark.slow
@pytest.mark.exhaustive
def test_a_larger_grid_shows_a_boost_that_a_small_one_could_not_tell_from_luck():
    shown = []
    for world in (World(seed, famous_samples=30) for seed in range(STUDIES)):
        world.means[0, 0, 0] += 1
        if "this should show it" in (step := world.verdicts()[0].next_step):
            world.follow(step)
            shown.append(world.tuning().overstated[0])
    assert len(shown) >= 4
    assert np.mean(shown) >= 0.6


@pytest.mark.slow
@pytest.mark.exhaustive
def test_harder_controls_show_a_boost_on_a_prompt_that_was_harder_than_all_of_them():
    shown = []
    for world in (World(seed, samples=10, famous_samples=30) for seed in range(12)):
        world.means += 0.6
        world.means[:, 0, 0] -= 1.6
        world.means[:, 5:] -= 1.8  # the levels that are to be added
        world.means[0, 0, 0] += 1.5
        if "at least as hard" in (step := world.verdicts()[0].next_step):
            world.follow(step)
            shown.append(world.tuning().overstated[0])
    assert len(shown) >= 4
    assert np.mean(shown) >= 0.6
