"""The settings of the simulated studies."""

from dataclasses import replace

from benchproof.stats.power import GridSize, Variances
from benchproof.stats.simulation import Scenario

# As measured on the scores of "Are AI labs pelicanmaxxing?" (Castillo, 2026).
MEASURED = Variances(row=0.06**2, column=0.14**2, cell=0.18**2, sample=0.46**2)
PUBLISHED = Scenario(GridSize(models=7, rows=8, columns=6, samples=3, missing=0.1), MEASURED, mean=4.3)
MID_SCALE = replace(PUBLISHED, mean=2.7)
SMALL = replace(PUBLISHED, size=GridSize(models=4, rows=5, columns=4, samples=3, missing=0.1))
UNEVEN_SKILL = replace(PUBLISHED, mean=4.8, skill_sd=0.6)
# In logits. About 88% of the answers are right.
RIGHT_OR_WRONG = Scenario(
    GridSize(models=7, rows=8, columns=6, samples=10),
    Variances(row=0.15**2, column=0.2**2, cell=0.3**2, sample=0),
    mean=2.5,
    skill_sd=0.8,
    difficulty=2.5,
    right_or_wrong=True,
)

# Where a point is worth the same to every model, so that the calibrated test holds too.
EVEN = {
    "published design": PUBLISHED,
    "very uneven noise": replace(PUBLISHED, noise_ratio=4),
    "10% of cells empty": replace(PUBLISHED, empty=0.1),
    "unequal samples": replace(PUBLISHED, single_sample_models=2),
    "small grid": SMALL,
    "three models": replace(SMALL, size=replace(SMALL.size, models=3)),
}
UNEVEN = {
    "mean 3": replace(PUBLISHED, mean=3),
    "mean 4.8": replace(PUBLISHED, mean=4.8),
    "uneven skill, famous prompt harder": replace(UNEVEN_SKILL, harder=(0, 0, 1)),
    "uneven skill, famous prompt harder, controls at the ceiling": replace(
        UNEVEN_SKILL, mean=5.5, harder=(0, 0, 1.5)
    ),
    "uneven skill, famous row harder": replace(UNEVEN_SKILL, harder=(1, 0, 0)),
    "uneven skill, famous prompt easier": replace(UNEVEN_SKILL, mean=4, harder=(0, 0, -1)),
    "uneven skill, famous prompt easier, controls at the floor": replace(
        UNEVEN_SKILL, mean=1, harder=(0, 0, -1)
    ),
    "uneven slopes, famous prompt harder": replace(PUBLISHED, mean=3.5, slope_range=0.5, harder=(0, 0, 1)),
    "right or wrong": RIGHT_OR_WRONG,
    "right or wrong, famous prompt harder": replace(RIGHT_OR_WRONG, harder=(0, 0, 3)),
    "right or wrong, famous prompt harder, controls at the ceiling": replace(
        RIGHT_OR_WRONG, mean=5, harder=(0, 0, 4)
    ),
}
WITH_BOOST = {
    "published design, mid-scale": MID_SCALE,
    "10 samples, mid-scale": replace(MID_SCALE, size=replace(PUBLISHED.size, samples=10)),
    "small grid, mid-scale": replace(SMALL, mean=2.7),
    "published design, near the ceiling": PUBLISHED,
    "30 samples, near the ceiling": replace(PUBLISHED, size=replace(PUBLISHED.size, samples=30)),
}
