"""Holm's adjustment for a family of tests in which some gave no p-value."""

import numpy as np
from numpy.typing import ArrayLike

from benchproof.stats.cells import Floats


def holm(p: ArrayLike) -> Floats:
    """The adjusted p-values (Holm, 1979). NaN stays NaN, and does not count as a test."""
    adjusted = np.array(p, dtype=float)
    tested = np.isfinite(adjusted)
    values = adjusted[tested]
    ascending = np.argsort(values)
    values[ascending] = np.maximum.accumulate(values[ascending] * np.arange(len(values), 0, -1))
    adjusted[tested] = np.minimum(values, 1)
    return adjusted
