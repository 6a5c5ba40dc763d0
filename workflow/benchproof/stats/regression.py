"""The published test: least squares on all drawings, HC3 errors, a normal reference."""

import numpy as np

from benchproof.stats.cells import NEGLIGIBLE, Cells, Effects, Flags, Floats, Target, divide
from benchproof.stats.contrasts import Contrasts, contrasts


def hc3(cells: Cells, target: Target) -> Effects:
    """MacKinnon and White's errors (1985), from the cells' sums alone, so that every cell can be a target."""
    fitted = contrasts(cells.count, target)
    residuals, room = _residuals_and_room(cells, fitted)
    weights = fitted.weights()
    of_cells = divide(cells.squares + cells.count * residuals**2, (cells.count * room) ** 2)
    variance = np.tensordot(weights**2, of_cells, 3) * ~_rests_on_exact_fit(weights, room)
    se = np.sqrt(np.where(variance > NEGLIGIBLE, variance, np.nan))
    return Effects(fitted.estimates(cells.mean), se, np.full_like(se, np.inf))


def _residuals_and_room(cells: Cells, fitted: Contrasts) -> tuple[Floats, Floats]:
    """Each cell mean's residual, and one minus the leverage of its drawings."""
    residuals, room = np.zeros_like(cells.mean), np.zeros_like(cells.mean)
    for block, fit in enumerate(fitted.fits):
        inside = fitted.block == block
        residuals[:, inside] = fit.residuals(cells.mean[:, inside])
        room[:, inside] = 1 - fit.leverage()
    return residuals, room


def _rests_on_exact_fit(weights: Floats, room: Floats) -> Flags:
    """Effects that depend on a drawing with no residual, such as a model's only one of the target."""
    return np.asarray(np.tensordot(weights**2, room <= NEGLIGIBLE, 3) > NEGLIGIBLE)
