"""Simulated grid studies whose truth is known, to measure the tests' error rates."""

from dataclasses import dataclass

import numpy as np

from benchproof.stats.cells import Cells, Floats
from benchproof.stats.power import Design, Variances

TARGET = (0, 0)
LOWEST, HIGHEST = 1, 5
# A score is the mean of three whole ratings.
STEP = 1 / 3
# Standard deviations of the main effects, near those of the published study. Only the bounds let them matter.
MODEL_SD, ROW_SD, COLUMN_SD, PROMPT_SD = 0.15, 0.1, 0.25, 0.15


@dataclass(frozen=True)
class Setting:
    design: Design
    variances: Variances
    mean: float  # before scores are held within the scale
    noise_ratio: float = 2  # the noisiest model's standard deviation between samples, over the quietest's
    empty: float = 0  # the share of model x cell combinations with no drawing at all
    single_sample_models: int = 0


def simulate(setting: Setting, random: np.random.Generator, boost: Floats | None = None) -> Cells:
    """One study. `boost` is added to the scores, as models x rows x columns."""
    design, variances = setting.design, setting.variances
    models, rows, columns = shape = design.models, design.rows, design.columns
    sources = [
        (MODEL_SD, (models, 1, 1)),
        (ROW_SD, (rows, 1)),
        (COLUMN_SD, (columns,)),
        (PROMPT_SD, (rows, columns)),
        (variances.row**0.5, (models, rows, 1)),
        (variances.column**0.5, (models, 1, columns)),
        (variances.cell**0.5, shape),
    ]
    truth = np.full(shape, float(setting.mean)) + (0 if boost is None else boost)
    for sd, size in sources:
        truth += random.normal(0, sd, size)

    spread = random.permutation(np.geomspace(1, setting.noise_ratio, models))
    # Rounding adds a variance of its own, which the measured figure already holds.
    spread *= np.sqrt(max(variances.sample - STEP**2 / 12, 0) / np.mean(spread**2))
    scores = truth[..., None] + spread[:, None, None, None] * random.normal(size=(*shape, design.samples))
    scores = np.clip(np.round(scores / STEP) * STEP, LOWEST, HIGHEST)

    kept = (random.random(scores.shape) >= design.missing) & (random.random((*shape, 1)) >= setting.empty)
    kept[: setting.single_sample_models, ..., 1:] = False
    return Cells.of(np.array(np.nonzero(kept)[:3]), scores[kept], shape)
