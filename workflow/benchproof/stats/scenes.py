"""Do one cell's drawings resemble each other more than its row and its column predict?

Arrays are rows x columns of the grid. The error comes from how far the other cells stray from their own
rows and columns, so it includes the likeness of one model's samples and each prompt's quirks.
"""

from typing import NamedTuple

import numpy as np
from scipy import special, stats

from benchproof.stats.cells import Floats, Target

# A full 3 x 3 grid has this many.
FEWEST_DEGREES_OF_FREEDOM = 3
NEWTON_STEPS = 25
QUANTILES = (np.arange(400) + 0.5) / 400


class Surprise(NamedTuple):
    expected: float
    p: float


class _Prediction(NamedTuple):
    share: float  # padded
    expected: float
    relative_variance: float  # of the target's departure from `share`, in units of one drawing's variance
    dispersion: float
    df: int
    padding: float


def count_surprise(counts: Floats, drawings: Floats, target: Target) -> Surprise | None:
    """The chance of the target's count or a higher one, under a beta-binomial prediction from the others."""
    prediction = _predict(counts / np.maximum(drawings, 1), drawings, target)
    if prediction is None:
        return None
    share, size = prediction.share, int(drawings[target])
    # The dispersion is itself an estimate: average over what it could be, never below the binomial's.
    scale = prediction.df / stats.chi2.ppf(QUANTILES, prediction.df)
    inflation = np.maximum(prediction.dispersion * scale, 1) * prediction.relative_variance * size
    correlation = np.clip((inflation - 1) / max(size - 1, 1), 1e-6, 1 - 1e-6)[:, None]
    concentration = 1 / correlation - 1
    tail = np.arange(int(counts[target]), size + 1)
    chances = stats.betabinom.pmf(tail, size, share * concentration, (1 - share) * concentration)
    return Surprise(prediction.expected, min(1.0, float(chances.sum(axis=1).mean())))


def overlap_surprise(overlaps: Floats, drawings: Floats, target: Target) -> Surprise | None:
    """The chance of the target's overlap or a higher one, by Student's t on the logit scale."""
    prediction = _predict(overlaps, np.where(np.isnan(overlaps), 0, drawings), target)
    if prediction is None or prediction.dispersion < 1e-12:
        return None
    share = prediction.share
    departure = special.logit(_padded(overlaps[target], prediction.padding)) - special.logit(share)
    error = np.sqrt(prediction.dispersion * prediction.relative_variance / (share * (1 - share)))
    return Surprise(prediction.expected, float(stats.t.sf(departure / error, prediction.df)))


def _predict(shares: Floats, drawings: Floats, target: Target) -> _Prediction | None:
    """Quasi-binomial fit of row + column without the target; None if the other cells cannot predict it."""
    others = drawings > 0
    others[target] = False
    rows, columns = np.nonzero(others)
    row_codes, column_codes = np.eye(shares.shape[0]), np.eye(shares.shape[1])
    design = np.hstack([row_codes[rows], column_codes[columns]])
    at_target = np.hstack([row_codes[target[0]], column_codes[target[1]]])
    _, singular_values, directions = np.linalg.svd(design, full_matrices=False)
    basis = directions[singular_values > 1e-8].T
    df = len(design) - basis.shape[1]
    connected = np.allclose(basis @ (at_target @ basis), at_target)
    if not drawings[target] or not connected or df < FEWEST_DEGREES_OF_FREEDOM:
        return None

    # More drawings do not average a prompt's quirks away, so no cell counts for more than the typical one.
    typical = float(np.median(drawings[others]))
    weights = np.minimum(drawings, typical)
    # A quarter of a drawing either way keeps the logit of a unanimous row finite.
    padding = 0.25 / (typical + 0.5)
    response = _padded(shares[others], padding)
    terms, slopes, point = design @ basis, np.zeros(basis.shape[1]), at_target @ basis
    for _ in range(NEWTON_STEPS):
        fitted = special.expit(terms @ slopes)
        covariance = np.linalg.inv(terms.T * (weights[others] * fitted * (1 - fitted)) @ terms)
        slopes += covariance @ terms.T @ (weights[others] * (response - fitted))
    share = float(special.expit(point @ slopes))
    relative_variance = 1 / weights[target] + share * (1 - share) * (point @ covariance @ point)
    dispersion = weights[others] @ ((response - fitted) ** 2 / (fitted * (1 - fitted))) / df
    expected = min(1.0, max(0.0, (share - padding) / (1 - 2 * padding)))
    return _Prediction(share, expected, relative_variance, dispersion, df, padding)


def _padded(shares: Floats, padding: float) -> Floats:
    return padding + shares * (1 - 2 * padding)
