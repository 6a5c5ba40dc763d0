"""Does a model beat, on the target, what the other models' scores there predict for it?

The calibrated test takes a point to be worth the same to every model on every prompt. That fails near an end
of the scale, and on a target that is unusually hard or easy. This test works on the arcsine scale, gives each
model its own slope on difficulty and its own variance, and believes no slope beyond the controls' range.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from benchproof.stats.cells import NEGLIGIBLE, Cells, Flags, Floats, Target, divide
from benchproof.stats.contrasts import CONTROLS, SIGNS, blocks
from benchproof.stats.student import critical
from benchproof.stats.twoway import two_way

# The row, the column, the cell beyond those two, and the famous prompt as a whole, which is their sum.
CONTRASTS = np.vstack([SIGNS, SIGNS.sum(0)])
OWN_BLOCK = [1, 2, 3, 3]
WHOLE = 3
# The controls vouch for difficulties between these quantiles of theirs.
RANGE = (0.1, 0.9)
# A model's own variance is drawn towards that of all models as by so many degrees of freedom.
PRIOR_DF = 4
# Keeps a perfect score this share of the scale from its end, where the arcsine is infinitely steep.
PADDING = 0.003


class Boosts(NamedTuple):
    """Arrays of contrasts x models, on the arcsine scale. NaN where the data cannot say."""

    score: Floats  # the model's own mean there
    least: Floats  # its excess, by the least favourable account of the target's difficulty
    most: Floats
    se: Floats
    df: Floats
    beyond: Floats  # as a share of the scale: how much easier the others find it than the controls' range

    @property
    def p(self) -> Floats:
        """One-sided."""
        return np.asarray(special.stdtr(self.df, -self.least / self.se))

    @property
    def p_of_loss(self) -> Floats:
        return np.asarray(special.stdtr(self.df, (self.least + self.most) / 2 / self.se))

    def interval(self, alpha: float) -> tuple[Floats, Floats]:
        """The score less what could be expected without a boost, as a share of the scale."""
        margin = self.se * critical(alpha, self.df)
        low, high = (_share(self.score - excess) for excess in (self.least - margin, self.most + margin))
        return _share(self.score) - low, _share(self.score) - high


def boosts(cells: Cells, target: Target, scale: tuple[float, float], peers: Flags) -> Boosts:
    """Set each model against those of `peers` other than itself."""
    span = scale[1] - scale[0]
    shares = np.clip((cells.mean - scale[0]) / span, 0, 1)
    own = np.arcsin(np.sqrt(PADDING + shares * (1 - 2 * PADDING)))
    ease, filled = _by_the_others(own, cells.filled, peers)
    block = blocks(own.shape, target)
    inside = filled[None] * (block == np.arange(4)[:, None, None, None])
    averaging = divide(inside, inside.sum((2, 3), keepdims=True))
    weights, control = np.tensordot(CONTRASTS, averaging, 1), inside[CONTROLS]

    # Each model's line through its controls. A slope that they hardly determine stays near 1.
    centred = control * _about(ease, averaging[CONTROLS])
    squares = _total(centred**2)
    scatter = divide(_total(control * _about(own - ease, averaging[CONTROLS]) ** 2), _total(control) - 1)
    tilt = divide(_total(centred * (own - ease)), squares + scatter)
    residuals = own - (1 + tilt[:, None, None]) * ease

    noise = _sampling_variance(cells, shares, span)
    variance, df = _luck(residuals, control, weights, noise)
    gap, excess = _total(weights * ease), _total(weights * (own - ease))
    variance += gap**2 * divide(scatter, squares + scatter)

    # Outside the controls' range a model may follow the others at any rate from none to twice theirs.
    target_ease = _total(averaging * ease)[OWN_BLOCK]
    edge = np.clip(target_ease, *_range(ease, control))
    beyond = np.abs(target_ease - edge)
    accounts = [excess, excess - tilt * gap, excess - beyond, excess + beyond]
    compared = np.abs(CONTRASTS) @ (_total(inside) == 0) == 0
    return Boosts(
        _total(averaging * own)[OWN_BLOCK],
        np.where(compared, np.min(accounts, 0), np.nan),
        np.where(compared, np.max(accounts, 0), np.nan),
        np.sqrt(np.where(compared & (df > 0) & (variance > NEGLIGIBLE), variance, np.nan)),
        df,
        np.where(compared, _share(target_ease) - _share(edge), np.nan),
    )


def _share(angles: Floats) -> Floats:
    padded = np.sin(np.clip(angles, 0, np.pi / 2)) ** 2
    return np.asarray(np.clip((padded - PADDING) / (1 - 2 * PADDING), 0, 1))


def _total(values: Floats) -> Floats:
    return np.asarray(values.sum((-2, -1)))


def _about(values: Floats, averaging: Floats) -> Floats:
    return values - _total(averaging * values)[:, None, None]


def _by_the_others(values: Floats, filled: Floats, peers: Flags) -> tuple[Floats, Floats]:
    """Each prompt's ease as the other models find it, and where both that and the model's score are known."""
    counted = filled * peers[:, None, None]
    skill = two_way(counted.reshape(len(peers), -1)).effects(values.reshape(len(peers), -1))
    levelled = counted * (values - skill[:, None, None])
    others = counted.sum(0) - counted
    return divide(levelled.sum(0) - levelled, others), filled * (others > 0)


def _range(ease: Floats, control: Floats) -> Floats:
    known = (each[where > 0] for each, where in zip(ease, control, strict=True))
    return np.transpose([np.quantile(each, RANGE) if each.size else np.zeros(2) for each in known])


def _sampling_variance(cells: Cells, shares: Floats, span: float) -> Floats:
    """Of each cell's mean. On the arcsine scale it depends on the count alone, as a binomial share's does."""
    binomial = (cells.count * shares * (1 - shares) * (cells.count > 1)).sum()
    return divide(divide(cells.squares.sum() / span**2, binomial) / 4, cells.count)


def _luck(residuals: Floats, control: Floats, weights: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """The variance of each contrast without tuning, from the controls, and its degrees of freedom."""
    squares, df = np.transpose([_strata(*each) for each in zip(residuals, control, strict=True)], (1, 2, 0))
    pooled = divide(squares.sum(1), df.sum(1))[:, None]
    # A model's few rows and columns can show that it is more erratic than the rest, but hardly less.
    by_row, by_column = np.maximum(divide(squares, df), pooled)[:2]
    usual_noise = divide(_total(control * noise), _total(control))
    by_cell = np.maximum((squares[2] + PRIOR_DF * pooled[2]) / (df[2] + PRIOR_DF), usual_noise)

    levels = [control.any(2).sum(1), control.any(1).sum(1)]
    row, column = (
        np.maximum(square - by_cell, 0) * divide(count, _total(control))
        for square, count in zip((by_row, by_column), levels, strict=True)
    )
    # Fewer samples than the controls have widen the error. More do not narrow it: luck stays.
    of_cells = by_cell[:, None, None] + np.maximum(noise - usual_noise[:, None, None], 0)
    variance = (
        row * (weights.sum(3) ** 2).sum(2)
        + column * (weights.sum(2) ** 2).sum(2)
        + _total(weights**2 * of_cells)
    )
    # The models' residuals sum to nothing, which costs one model's worth.
    shared = df.sum(1) - df.max(1)
    own = np.minimum(df[2] + PRIOR_DF, shared[2])
    return variance, np.array([np.full_like(own, shared[0]), np.full_like(own, shared[1]), own, own])


def _strata(residuals: Floats, control: Floats) -> tuple[list[float], list[float]]:
    """One model's sums of squares and degrees of freedom: between rows, between columns and left over."""
    left = float((control * two_way(control).residuals(residuals) ** 2).sum())
    kept = control * residuals
    within = [(kept**2).sum() - divide(kept.sum(axis) ** 2, control.sum(axis)).sum() for axis in (0, 1)]
    rows, columns = (max(control.any(axis).sum() - 1, 0) for axis in (1, 0))
    residual_df = max(control.sum() - rows - columns - 1, 0)
    return [within[0] - left, within[1] - left, left], [rows, columns, residual_df]
