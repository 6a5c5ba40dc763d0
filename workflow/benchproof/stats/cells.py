"""A grid of scores reduced to what the tests need, and the form of their answers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from benchproof.stats.student import critical, two_sided_p

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Codes = NDArray[np.int64]
# The target's level of the first factor (its row) and of the second (its column).
Target = tuple[int, int]

# Anything smaller is rounding error: in a variance, an eigenvalue or a weight.
NEGLIGIBLE = 1e-10


@dataclass(frozen=True)
class Cells:
    """Arrays of models x rows x columns. An empty cell has count 0, and zeros in the other two."""

    count: Floats
    mean: Floats
    squares: Floats  # of the drawings about their cell's mean

    @classmethod
    def of(cls, codes: Codes, score: Floats, shape: tuple[int, ...]) -> Self:
        """Summarise drawings; `codes` has three lines, for their model, row and column."""
        cell, size = np.ravel_multi_index(tuple(codes), shape), int(np.prod(shape))
        count = np.bincount(cell, minlength=size).astype(float)
        mean = divide(np.bincount(cell, score, size), count)
        squares = np.bincount(cell, (score - mean[cell]) ** 2, size).astype(float)
        return cls(count.reshape(shape), mean.reshape(shape), squares.reshape(shape))

    @property
    def filled(self) -> Floats:
        return (self.count > 0).astype(float)

    def by_prompt(self) -> Self:
        """As models x prompts."""
        return type(self)(*(each.reshape(len(each), -1) for each in (self.count, self.mean, self.squares)))

    def without(self, dropped: Flags) -> Self:
        """The same grid with these cells emptied; `dropped` is broadcast."""
        return type(self)(self.count * ~dropped, self.mean * ~dropped, self.squares * ~dropped)


@dataclass(frozen=True)
class Effects:
    """Arrays of terms (row, column, cell) x models, NaN where the data cannot say."""

    estimate: Floats
    se: Floats
    df: Floats  # infinite for a normal reference

    @property
    def t(self) -> Floats:
        return self.estimate / self.se

    @property
    def p(self) -> Floats:
        return two_sided_p(self.t, self.df)

    @property
    def p_bonferroni(self) -> Floats:
        p = self.p
        return np.asarray(np.minimum(p * np.isfinite(p).sum(), 1))

    def margin(self, alpha: float) -> Floats:
        """Half the width of the confidence interval."""
        return self.se * critical(alpha, self.df)


def divide(top: NDArray[np.number] | float, bottom: Floats) -> Floats:
    """A quotient that is 0 where there is nothing to divide by."""
    return np.asarray(top / np.where(bottom > NEGLIGIBLE, bottom, np.inf))
