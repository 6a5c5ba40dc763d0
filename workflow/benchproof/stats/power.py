"""What a design can detect, from its variance components."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from benchproof.stats.cells import Floats
from benchproof.stats.student import critical


@dataclass(frozen=True)
class GridSize:
    models: int
    rows: int
    columns: int
    samples: int
    missing: float = 0  # the share of drawings that fail

    @property
    def drawings(self) -> int:
        return self.models * self.rows * self.columns * self.samples


@dataclass(frozen=True)
class Variances:
    """Of model x row, model x column and model x cell, and between samples."""

    row: float
    column: float
    cell: float
    sample: float


def planned_error(design: GridSize, variances: Variances) -> tuple[Floats, Floats]:
    """The calibrated test's standard error and degrees of freedom for the row, column and cell terms."""
    rows, columns = design.rows - 1, design.columns - 1
    cell = variances.cell + variances.sample * _share_of_noise(design.samples, design.missing)
    variance = np.array(
        [
            (variances.row + cell / columns) * (1 + 1 / rows),
            (variances.column + cell / rows) * (1 + 1 / columns),
            cell * (1 + 1 / rows) * (1 + 1 / columns),
        ]
    )
    df = (design.models - 1) * np.array([rows - 1, columns - 1, (rows - 1) * (columns - 1)], dtype=float)
    return np.sqrt(variance / over_others(design.models)), df


@cache
def _share_of_noise(samples: int, missing: float) -> float:
    """How much of the samples' variance stays in the mean of a cell that is not empty."""
    kept = np.arange(samples + 1)
    chances = np.diff(special.bdtr(kept, samples, 1 - missing))
    return float(np.average(1 / kept[1:], weights=chances))


def over_others(models: ArrayLike) -> Floats:
    """A model's lead over the others, as a multiple of its effect: the average that it is set against
    includes itself."""
    count = np.asarray(models, dtype=float)
    return np.asarray(count / np.where(count > 1, count - 1, np.nan))


def detectable(se: Floats, df: Floats, alpha: ArrayLike, power: float) -> Floats:
    """The smallest effect that a two-sided test at `alpha` finds with this power."""
    return np.asarray(se * (critical(alpha, df) + special.stdtrit(df, power)))
