"""Least squares for `value ~ rater + item` on a table with gaps, without a design matrix.

Raters are models and items are prompts.
"""

from dataclasses import dataclass

import numpy as np

from benchproof.stats.cells import Codes, Floats, divide

# These matrices hold counts, so a true eigenvalue is far above this and rounding error far below.
ZERO_EIGENVALUE = 1e-7


def invert(symmetric: Floats) -> tuple[Floats, int]:
    """The pseudo-inverse and rank of a matrix; for a stack of them, each inverse and the total rank."""
    values, vectors = np.linalg.eigh(symmetric)
    values[values < ZERO_EIGENVALUE] = 0
    return divide(vectors, values[..., None, :]) @ vectors.mT, int(np.count_nonzero(values))


@dataclass(frozen=True)
class TwoWay:
    """The fit for a raters x items table of weights, with the items' effects absorbed."""

    weight: Floats
    share: Floats  # each rater's part of an item's weight
    inverse: Floats  # of the raters' information matrix
    group: Codes  # raters can be compared only within a group, which shared items link together

    def effects(self, values: Floats) -> Floats:
        """Each rater's departure from the average of its group."""
        return np.asarray(self.inverse @ (self.weight * self._centred(values)).sum(1))

    def residuals(self, values: Floats) -> Floats:
        return self._centred(values - self.effects(values)[:, None])

    def influence(self) -> Floats:
        """Effects x raters x items: the weight of each value in each effect."""
        return (self.inverse[:, :, None] - (self.inverse @ self.share)[:, None, :]) * self.weight

    def leverage(self) -> Floats:
        """Of one unit of weight, in each place of the table."""
        pull = self.inverse @ self.share
        of_raters = np.diag(self.inverse)[:, None] - 2 * pull + (pull * self.share).sum(0)
        return np.asarray(divide(1, self.weight.sum(0)) + of_raters)

    def _centred(self, values: Floats) -> Floats:
        return np.asarray(values - (self.share * values).sum(0))


def two_way(weight: Floats) -> TwoWay:
    share = divide(weight, weight.sum(0))
    information = np.diag(weight.sum(1)) - share @ weight.T
    inverse, _ = invert(information)
    # What the fit cannot see is each group's mean, so this matrix averages within groups.
    unseen = np.eye(len(weight)) - inverse @ information
    return TwoWay(weight, share, inverse, np.argmax(unseen > 0.5 / len(weight), axis=1))
