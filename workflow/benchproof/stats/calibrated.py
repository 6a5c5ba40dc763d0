"""The calibrated test: each effect against how much models differ on prompts that nobody trains on."""

import numpy as np

from benchproof.stats.cells import NEGLIGIBLE, Cells, Effects, Floats, Target, divide
from benchproof.stats.components import MeanSquares, mean_squares, sample_noise
from benchproof.stats.contrasts import CONTROLS, contrasts


def calibrated(cells: Cells, target: Target) -> Effects:
    """Every prompt counts once, and each term's error comes from its mean square among the controls.

    In a full grid with even noise, an effect's variance is a fixed multiple of that mean square. Otherwise
    the multiple is the ratio of what the variance components predict for the two.
    `se` is NaN where the controls never vary, or are too few to give an error; then `df` is 0.
    """
    fitted = contrasts(cells.filled, target)
    weights = fitted.weights()
    controls = cells.without(fitted.block != CONTROLS)
    squares, noise = mean_squares(controls), sample_noise(cells)

    # How much each source of variance counts: in each effect, and in the controls' mean squares.
    loads = np.stack([(part**2).sum((2, 3, 4)) for part in _sums_by_source(weights)], -1)
    noise_loads = (weights**2 * divide(1, cells.count)).sum((3, 4))
    control_noise_loads = divide(divide(1, controls.count).sum((1, 2)), controls.filled.sum())

    control_noise = float(control_noise_loads @ noise.variance)
    components = squares.variances(control_noise)
    expected = squares.expectation @ components + control_noise
    predicted = loads @ components + noise_loads @ noise.variance
    variance = predicted * divide(squares.value, expected)[:, None]

    # Satterthwaite: `predicted` is a weighted sum of the mean squares and the models' sample variances.
    of_squares = divide(loads, np.diag(squares.expectation))
    of_squares[..., 2] -= of_squares[..., :2].sum(-1)
    of_noise = (noise_loads - of_squares.sum(-1, keepdims=True) * control_noise_loads) * noise.variance
    if len(noise.df) == 1:  # pooled
        of_noise = of_noise.sum(-1, keepdims=True)
    squares_df = _effective_df(squares, expected - control_noise, controls, noise.variance)
    doubt = divide((of_squares * expected) ** 2, squares_df).sum(-1)
    doubt += divide(of_noise**2, noise.df).sum(-1)

    testable = fitted.compared & (squares.value > NEGLIGIBLE)[:, None]
    df = np.maximum(predicted**2 / np.where(testable, doubt, np.inf), 1)
    return Effects(
        fitted.estimates(cells.mean),
        np.sqrt(np.where(testable, variance, np.nan)),
        np.where(testable, df.round(9), squares.df[:, None]),
    )


def _sums_by_source(weights: Floats) -> list[Floats]:
    """A model's luck with a row, a column or a cell enters an effect by the sum of the weights there."""
    return [weights.sum(4, keepdims=True), weights.sum(3, keepdims=True), weights]


def _effective_df(squares: MeanSquares, shared: Floats, controls: Cells, sample_variance: Floats) -> Floats:
    """A mean square that a few noisy models dominate is worth fewer degrees of freedom (Box)."""
    prompts = controls.filled.sum((1, 2))
    noise = sample_variance * divide(divide(1, controls.count).sum((1, 2)), prompts)
    by_model = shared[:, None] + noise
    return squares.df * divide((by_model @ prompts) ** 2, (by_model**2 @ prompts) * prompts.sum())
