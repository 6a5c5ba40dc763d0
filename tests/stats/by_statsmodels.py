"""The published regression, fitted to every drawing by statsmodels."""

import numpy as np
from scipy.linalg import qr
from statsmodels.regression.linear_model import OLS

from benchproof.stats.cells import NEGLIGIBLE, Cells, Codes, Effects, Floats, Target
from benchproof.stats.contrasts import SIGNS, Contrasts, contrasts
from benchproof.stats.regression import _residuals_and_room, _rests_on_exact_fit
from benchproof.stats.twoway import ZERO_EIGENVALUE


def regression(codes: Codes, score: Floats, shape: tuple[int, ...], target: Target) -> Effects:
    """Fit the drawings with statsmodels. `codes` and `shape` are as in `Cells.of`."""
    cells = Cells.of(codes, score, shape)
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
    return Effects(estimate, np.sqrt(np.where(variance > NEGLIGIBLE, variance, np.nan)), np.inf)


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
