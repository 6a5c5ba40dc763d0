"""Each kind of next step, read from its words and followed: the pilot's scores stay, and more are added."""

import re

import numpy as np
import polars as pl
import pytest

from benchproof.grid.drawings.table import DrawingTable
from benchproof.grid.inference import questions
from benchproof.grid.inference.bounds import verdict_tables
from benchproof.grid.inference.grid import Grid, GridSettings
from benchproof.grid.inference.planner import Planner

pytestmark = [pytest.mark.slow, pytest.mark.exhaustive]

SETTINGS = GridSettings((1, 5), 0.5, 0.05, 0.8, {"animal": "0", "vehicle": "0"}, asks_models=True)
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

    def steps(self):
        """Each model's next step on its overstatement."""
        drawings = DrawingTable.of(self.scores(), SETTINGS.targets)
        tables = verdict_tables(grid := Grid.of(drawings), SETTINGS)
        plan = Planner.of(drawings, grid, SETTINGS, tables | {"costs": COSTS})
        return [
            each.next_step
            for each in questions.verdicts(tables, plan)
            if each.question == questions.OVERSTATED
        ]

    def overstatement(self):
        return verdict_tables(Grid.of(DrawingTable.of(self.scores(), SETTINGS.targets)), SETTINGS)[
            "overstatement"
        ]

    def follow(self, step):
        before = len(self.scores())
        self.config |= {key: int(value) for key, value in re.findall(r"grid\.(\w+): (\d+)", step)}
        for key, words in ADDED.items():
            self.config[key] += sum(map(int, re.findall(words, step)))
        added = len(self.scores()) - before
        assert added > 0
        assert f"({added:,} drawings, about ${added * 10 / before:,.2f})" in step
        return added


@pytest.mark.parametrize("models", [3, 4])
def test_more_samples_clear_as_many_models_as_promised(models):
    promised, cleared, added = [], [], []
    for world in (World(seed, models=models) for seed in range(STUDIES)):
        for step in {step for step in world.steps() if "that is not tuned" in step}:
            promised.append([int(share) / 100 for share in re.findall(r"(\d+)%", step)])
            added.append(world.follow(step))
            cleared += list(world.overstatement()["cleared"])
    share, low, high = np.mean(promised, 0)
    assert np.mean(cleared) == pytest.approx(share, abs=0.12)
    assert low < np.mean(cleared) < high
    assert np.median(added) < 400


def left_open_by_a_large_study(seed):
    world = World(seed, models=7, rows=8, samples=3, famous_samples=40)
    above_controls = world.means[:7, 0, 0] - world.means[:7, 1:8, 1:4].mean((1, 2))
    world.means[0, 0, 0] += 0.25 - (above_controls[0] - above_controls[1:].mean())
    return world


def boosted_in_a_small_grid(seed):
    world = World(seed, famous_samples=30)
    world.means[0, 0, 0] += 1
    return world


def boosted_on_a_prompt_harder_than_every_control(seed):
    world = World(seed, samples=10, famous_samples=30)
    world.means += 0.6
    world.means[:, 0, 0] -= 1.6
    world.means[:, 5:] -= 1.8  # the levels that are to be added
    world.means[0, 0, 0] += 1.5
    return world


@pytest.mark.parametrize(
    ("case", "studies", "promise", "outcome"),
    [
        (left_open_by_a_large_study, STUDIES, r"is 0\.25 .* a chance of 80%", "cleared"),
        (boosted_in_a_small_grid, STUDIES, "this should show it", "overstated"),
        (boosted_on_a_prompt_harder_than_every_control, 12, "at least as hard", "overstated"),
    ],
)
def test_the_step_for_one_model_mostly_decides_its_verdict(case, studies, promise, outcome):
    decided = []
    for world in map(case, range(studies)):
        if re.search(promise, step := world.steps()[0]):
            world.follow(step)
            decided.append(world.overstatement()[outcome][0])
    assert len(decided) >= 4
    assert np.mean(decided) >= 0.6
