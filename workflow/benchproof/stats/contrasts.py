"""The target's effects, as weighted sums of cell means.

A target splits the grid into four blocks: the controls, the rest of its row, the rest of its column, and
its cell. `score ~ model + row * column` with model interactions for the target's row, column and cell gives
each model one free level per block, so it falls apart into four small fits of `score ~ model + prompt`.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from benchproof.stats.cells import Codes, Flags, Floats, Target
from benchproof.stats.twoway import TwoWay, two_way

CONTROLS = 0
# Terms (row, column, cell) x blocks (controls, row, column, cell).
SIGNS = np.array([[-1, 1, 0, 0], [-1, 0, 1, 0], [1, -1, -1, 1]])


def blocks(shape: tuple[int, ...], target: Target) -> Codes:
    """The block of each place in a grid of models x rows x columns, as rows x columns."""
    row, column = np.indices(shape[1:])
    return np.asarray((row == target[0]) + 2 * (column == target[1]))


@dataclass(frozen=True)
class Contrasts:
    block: Codes  # rows x columns
    fits: list[TwoWay]  # one per block
    compared: Flags  # terms x models: who has the drawings that the term needs

    def centring(self) -> Floats:
        """Terms x models x models: sum coding, each compared model against their average."""
        both = self.compared[:, :, None] & self.compared[:, None, :]
        models = np.maximum(self.compared.sum(1), 1)[:, None, None]
        return np.asarray(both * (np.eye(both.shape[1]) - 1 / models))

    def weights(self) -> Floats:
        """Terms x models x (models x rows x columns): the weight of each cell mean in each effect."""
        models = self.compared.shape[1]
        influence = np.zeros((models, models, *self.block.shape))
        for block, fit in enumerate(self.fits):
            influence[:, :, self.block == block] = fit.influence()
        centred = np.tensordot(self.centring(), influence, 1)
        return np.asarray(centred * SIGNS[:, None, None, self.block])

    def estimates(self, means: Floats) -> Floats:
        levels = [fit.effects(means[:, self.block == block]) for block, fit in enumerate(self.fits)]
        return np.where(self.compared, np.einsum("tjm,tm->tj", self.centring(), SIGNS @ levels), np.nan)


def contrasts(weight: Floats, target: Target) -> Contrasts:
    """Fit a grid whose cells count by `weight`: their drawings, or 1 each."""
    block = blocks(weight.shape, target)
    fits = [two_way(weight[:, block == each]) for each in range(SIGNS.shape[1])]
    groups = np.array([fit.group for fit in fits])
    return Contrasts(block, fits, np.array([_largest_group(groups[signs != 0]) for signs in SIGNS]))


def _largest_group(groups: Codes) -> Flags:
    """The most models that can be compared with each other in all of these blocks; one alone is none."""
    commonest, size = Counter(map(tuple, groups.T.tolist())).most_common(1)[0]
    return np.asarray(np.equal(groups.T, commonest).all(1) & (size > 1))
