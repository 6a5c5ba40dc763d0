"""Holm's adjustment for a family of tests in which some gave no p-value."""

import numpy as np
from numpy.typing import ArrayLike

from benchproof.stats.cells import Floats


def holm(p: ArrayLike) -> Floats:
    """NaN stays NaN, and does not count as a test."""
    adjusted = np.array(p, dtype=float)
    tested = np.isfinite(adjusted)
    if tested.any():
        from statsmodels.stats.multitest import multipletests  # Slow, and a lone judge has nothing to adjust.

        adjusted[tested] = multipletests(adjusted[tested], method="holm")[1]
    return adjusted
