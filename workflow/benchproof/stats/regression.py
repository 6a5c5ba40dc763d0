"""The published test: least squares on all drawings, HC3 errors, a normal reference."""

import numpy as np
from scipy.linalg import qr
from statsmodels.regression.linear_model import OLS

from benchproof.stats.cells import NEGLIGIBLE, Cells, Codes, Effects, Flags, Floats, Target, divide
from benchproof.stats.contrasts import SIGNS, Contrasts, contrasts
from benchproof.stats.twoway import ZERO_EIGENVALUE

# statsmodels holds several copies of the design matrix. Past so many numbers, `hc3` gives the same answer.
MAX_DESIGN_SIZE = 10_000_000


def regression(codes: Codes, score: Floats, shape: tuple[int, ...], target: Target) -> Effects:
    """Fit the drawings with statsmodels. `codes` and `shape` are as in `Cells.of`."""
    cells = Cells.of(codes, score, shape)
    if len(score) * (SIGNS.shape[1] * shape[0] + shape[1] * shape[2]) > MAX_DESIGN_SIZE:
        return hc3(cells, target)
    fitted = contrasts(cells.count, target)
    _, room = _residuals_and_room(cells, fitted)
    estimate, variance = fitted.estimates(cells.mean), np.zeros(fitted.compared.shape)
    # A drawing that is fitted exactly would make every HC3 error 0/0, even those it has no part in.
    used = room[tuple(codes)] > NEGLIGIBLE
    testable = fitted.compared & ~_rests_on_exact_fit(fitted.weights(), room)
    if testable.any():
        design, tests = _design_and_tests(codes[:, used], fitted)
        result = OLS(score[used], design).fit(cov_type="HC3")
        estimate[testable] = tests[testable] @ result.params
        variance[testable] = ((tests[testable] @ result.cov_params()) * tests[testable]).sum(1)
    return _effects(estimate, variance)


def hc3(cells: Cells, target: Target) -> Effects:
    """The numbers of `regression` from the cells' sums alone, quick enough to repeat for every cell."""
    fitted = contrasts(cells.count, target)
    residuals, room = _residuals_and_room(cells, fitted)
    weights = fitted.weights()
    of_cells = divide(cells.squares + cells.count * residuals**2, (cells.count * room) ** 2)
    variance = np.tensordot(weights**2, of_cells, 3) * ~_rests_on_exact_fit(weights, room)
    return _effects(fitted.estimates(cells.mean), variance)


def _effects(estimate: Floats, variance: Floats) -> Effects:
    se = np.sqrt(np.where(variance > NEGLIGIBLE, variance, np.nan))
    return Effects(estimate, se, np.full_like(se, np.inf))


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


def _design_and_tests(codes: Codes, fitted: Contrasts) -> tuple[Floats, Floats]:
    """Dummies for model x block and for prompt, and each effect as a combination of them."""
    model, row, column = codes
    models, drawing = fitted.compared.shape[1], np.arange(len(model))
    levels = SIGNS.shape[1] * models
    design = np.zeros((len(model), levels + fitted.block.size))
    design[drawing, fitted.block[row, column] * models + model] = 1
    design[drawing, levels + np.ravel_multi_index((row, column), fitted.block.shape)] = 1
    tests = np.zeros((*fitted.compared.shape, design.shape[1]))
    tests[..., :levels] = [np.kron(*pair) for pair in zip(SIGNS, fitted.centring(), strict=True)]

    # Which dummies are redundant depends on the gaps in the grid, so a pivoted QR picks them.
    triangle, order = qr(design.T @ design, mode="r", pivoting=True)
    independent = order[np.abs(np.diag(triangle)) > ZERO_EIGENVALUE]
    return design[:, independent], tests[..., independent]
