"""Simulated grid studies whose truth is known, to measure the tests' error rates."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from benchproof.stats.cells import Cells, Codes, Floats
from benchproof.stats.power import GridSize, Variances

TARGET = (0, 0)
LOWEST, HIGHEST = 1, 5
# A score is the mean of three whole ratings.
STEP = 1 / 3
# Standard deviations of the main effects, near those of the published study. Only the bounds let them matter.
MODEL_SD, ROW_SD, COLUMN_SD, PROMPT_SD = 0.15, 0.1, 0.25, 0.15


@dataclass(frozen=True)
class Scenario:
    size: GridSize
    variances: Variances
    mean: float  # before scores are held within the scale
    noise_ratio: float = 2  # the noisiest model's standard deviation between samples, over the quietest's
    empty: float = 0  # the share of model x cell combinations with no drawing at all
    single_sample_models: int = 0
    famous_samples: int = 0  # where there are more than of the other prompts
    skill_sd: float = MODEL_SD
    difficulty: float = 1  # a multiple of the standard deviations of rows, columns and prompts
    harder: tuple[float, float, float] = (0, 0, 0)  # the target's row, column and cell, for all models
    slope_range: float = 0  # models' scores fall with difficulty at rates of 1 plus or minus this
    right_or_wrong: bool = False  # then all of the above are logits, and a score is 0 or 1

    @property
    def scale(self) -> tuple[float, float]:
        return (0, 1) if self.right_or_wrong else (LOWEST, HIGHEST)


def places(design: GridSize) -> Floats:
    """Terms x rows x columns: 1 in the target's row, in its column and in its cell."""
    row, column = np.indices((design.rows, design.columns)) == np.reshape(TARGET, (2, 1, 1))
    return np.array([row, column, row & column], dtype=float)


def simulate(scenario: Scenario, random: np.random.Generator, boost: Floats | None = None) -> Cells:
    """One study. `boost` is added to the scores, as models x rows x columns."""
    means = expected_scores(scenario, random) + luck(scenario, random) + (0 if boost is None else boost)
    return Cells.of(*sampled(scenario, means, random, random.permutation(len(means))), means.shape)


def expected_scores(scenario: Scenario, random: np.random.Generator) -> Floats:
    """Models x rows x columns, from skill and difficulty, before they are held within the scale."""
    models, rows, columns = scenario.size.models, scenario.size.rows, scenario.size.columns
    sources = [(ROW_SD, (rows, 1)), (COLUMN_SD, (columns,)), (PROMPT_SD, (rows, columns))]
    ease = scenario.difficulty * sum(random.normal(0, sd, size) for sd, size in sources)
    ease -= np.tensordot(scenario.harder, places(scenario.size), 1)
    slopes = 1 + scenario.slope_range * np.linspace(-1, 1, models)[:, None, None]
    return np.asarray(random.normal(scenario.mean, scenario.skill_sd, (models, 1, 1)) + slopes * ease)


def luck(scenario: Scenario, random: np.random.Generator) -> Floats:
    """Every model has its own good and bad rows, columns and prompts."""
    models, rows, columns = shape = scenario.size.models, scenario.size.rows, scenario.size.columns
    of = scenario.variances
    sources = [(of.row, (models, rows, 1)), (of.column, (models, 1, columns)), (of.cell, shape)]
    return np.asarray(sum(random.normal(0, variance**0.5, size) for variance, size in sources))


def sampled(
    scenario: Scenario, means: Floats, random: np.random.Generator, noise_rank: Codes | slice = slice(None)
) -> tuple[Codes, Floats]:
    """The model, row and column of each drawing, and its score. By default the last model is the noisiest."""
    design = scenario.size
    samples = np.full(means.shape, design.samples)
    samples[:, *TARGET] = max(scenario.famous_samples, design.samples)
    samples[: scenario.single_sample_models] = 1
    count = random.binomial(samples, 1 - design.missing) * (random.random(means.shape) >= scenario.empty)
    codes = np.repeat(np.indices(means.shape).reshape(3, -1), count.ravel(), axis=1)
    if scenario.right_or_wrong:
        return codes, random.binomial(1, special.expit(means[*codes])).astype(float)

    deviation = _deviations(scenario)[noise_rank]
    scores = np.round(random.normal(means[*codes], deviation[codes[0]]) / STEP) * STEP
    return codes, np.clip(scores, LOWEST, HIGHEST)


def on_the_scale(scenario: Scenario, means: Floats) -> Floats:
    """The expectation of what `sampled` gives, with models on the first of three axes."""
    if scenario.right_or_wrong:
        return np.asarray(special.expit(means))
    steps = np.arange(LOWEST + STEP / 2, HIGHEST, STEP)
    passed = special.ndtr((means[..., None] - steps) / _deviations(scenario)[:, None, None, None])
    return np.asarray(LOWEST + STEP * passed.sum(-1))


def _deviations(scenario: Scenario) -> Floats:
    ratios = np.geomspace(1, scenario.noise_ratio, scenario.size.models)
    # Rounding adds a variance of its own, which the measured figure already holds.
    return np.asarray(ratios * np.sqrt(max(scenario.variances.sample - STEP**2 / 12, 0) / np.mean(ratios**2)))
