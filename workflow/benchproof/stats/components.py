"""How much models differ by row, by column, by cell and between samples: Henderson's method III.

It works on the cell means, whichever are present. In a full grid its mean squares are those of the
textbook three-way analysis of variance.
"""

from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.linalg import block_diag, lapack, solve_triangular

from benchproof.stats.cells import NEGLIGIBLE, Cells, Floats, divide
from benchproof.stats.twoway import ZERO_EIGENVALUE, invert

# Models share one sample variance unless Bartlett's test rejects that at this level.
UNEVEN_NOISE_P = 0.01


class SampleNoise(NamedTuple):
    """Each model's variance between samples of one prompt."""

    variance: Floats
    df: Floats  # a single one, where the variance is pooled


class MeanSquares(NamedTuple):
    """For model x row, model x column and model x cell; 0 where there are no degrees of freedom."""

    value: Floats
    df: Floats
    # 3 x 3: how often each of the three variances counts in each mean square's expectation.
    # The noise of a cell mean counts once in each.
    expectation: Floats

    def at(self, quantile: float) -> "MeanSquares":
        """Each mean square's confidence limit: its expectation lies below that with this chance."""
        return self._replace(value=self.value * self.df / special.chdtri(self.df, quantile))

    def variances(self, noise: float) -> Floats:
        """The three variance components, given the typical sampling variance of a cell mean."""
        cell = max(self.value[2] - noise, 0)
        by_level = divide(np.maximum(self.value[:2] - cell - noise, 0), np.diag(self.expectation)[:2])
        return np.append(by_level, cell)


def sample_noise(cells: Cells) -> SampleNoise:
    """The variance is 0 when no prompt was drawn twice."""
    squares, df = cells.squares.sum((1, 2)), (cells.count - cells.filled).sum((1, 2))
    own, pooled = divide(squares, df), divide(squares.sum(), df.sum())
    if _bartlett(own[df > 0], df[df > 0]) >= UNEVEN_NOISE_P:
        return SampleNoise(np.full_like(own, pooled), df.sum(keepdims=True))
    return SampleNoise(np.where(df > 0, own, pooled), np.where(df > 0, df, df.sum()))


def _bartlett(variances: Floats, df: Floats) -> float:
    """Bartlett's p from variances; scipy's takes only plain samples, which have other degrees of freedom."""
    if len(df) < 2:
        return 1
    variances = np.maximum(variances, NEGLIGIBLE)
    statistic = df @ np.log(np.average(variances, weights=df) / variances)
    correction = 1 + ((1 / df).sum() - 1 / df.sum()) / (3 * (len(df) - 1))
    return float(special.chdtrc(len(df) - 1, max(statistic / correction, 0)))


def mean_squares(cells: Cells) -> MeanSquares:
    """Each interaction's mean square after the prompts' own effects and the other interaction."""
    models, rows, columns = cells.count.shape
    if columns > rows:  # the one large matrix below grows with the columns
        turned = mean_squares(Cells(cells.count.mT, cells.mean.mT, cells.squares.mT))
        swap = [1, 0, 2]
        return MeanSquares(turned.value[swap], turned.df[swap], turned.expectation[swap][:, swap])

    filled, mean = np.moveaxis(cells.filled, 0, -1), np.moveaxis(cells.mean, 0, -1)
    share = divide(filled, filled.sum(-1, keepdims=True))
    # Rows x columns x models x models: centring within each prompt removes that prompt's effect.
    centring = filled[..., None] * (np.eye(models) - share[..., None, :])
    centred = filled * (mean - (share * mean).sum(-1, keepdims=True))
    row_squares, row_rank, row_effects, row_inverse = _by_level(centring, centred)
    column_squares, column_rank, *_ = _by_level(centring.swapaxes(0, 1), centred.swapaxes(0, 1))

    # Model x column once model x row is fitted, by the Schur complement.
    crossed = centring.swapaxes(1, 2).reshape(rows, models, columns * models)
    information = -np.tensordot(crossed, row_inverse @ crossed, ([0, 1], [0, 1]))
    information += block_diag(*centring.sum(0))
    left_over = (centred - (centring @ row_effects[:, None, :, None])[..., 0]).sum(0).ravel()
    added_squares, added_rank = _explained(information, left_over)
    both_squares, both_rank = row_squares + added_squares, row_rank + added_rank

    total_rank = filled.sum() - filled.any(-1).sum()
    residual = (centred**2).sum() - both_squares
    squares = np.maximum([both_squares - column_squares, both_squares - row_squares, residual], 0)
    df = np.array([both_rank - column_rank, added_rank, total_rank - both_rank], dtype=float)
    expectation = np.diag([*divide(total_rank - np.array([column_rank, row_rank]), df[:2]), 0])
    expectation[:, 2] = 1
    return MeanSquares(divide(squares, df), df, expectation)


def _explained(information: Floats, totals: Floats) -> tuple[float, int]:
    """A fit's sum of squares and rank. A pivoted Cholesky factor costs a tenth of a pseudo-inverse."""
    factor, order, steps, _ = lapack.dpstrf(information, tol=ZERO_EIGENVALUE, lower=True)
    rank = int((np.diag(factor)[:steps] ** 2 > ZERO_EIGENVALUE).sum())
    whitened = solve_triangular(factor[:rank, :rank], totals[order[:rank] - 1], lower=True)
    return float(whitened @ whitened), rank


def _by_level(centring: Floats, centred: Floats) -> tuple[float, int, Floats, Floats]:
    """Fit model x level for the factor on the first axis: its sum of squares, rank, effects and inverse."""
    inverse, rank = invert(centring.sum(1))
    totals = centred.sum(1)
    effects = (inverse @ totals[..., None])[..., 0]
    return float((totals * effects).sum()), rank, effects, inverse
