"""Student's t from scipy.special, which imports in a quarter of the time that scipy.stats takes."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Z = float(special.ndtri(0.975))  # the half-width of a 95% interval, were the variance known


def critical(alpha: ArrayLike, df: ArrayLike) -> NDArray[np.float64]:
    """The half-width of a two-sided interval, in standard errors."""
    return np.asarray(-special.stdtrit(df, np.divide(alpha, 2)))


def two_sided_p(t: ArrayLike, df: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(2 * special.stdtr(df, -np.abs(t)))
