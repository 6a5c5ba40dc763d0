"""What a crossed grid can say of each model. The verdicts and their simulations both use this."""

from dataclasses import dataclass

import numpy as np

from benchproof.stats.boosts import WHOLE, Boosts, boosts
from benchproof.stats.cells import Cells, Effects, Flags, Floats, Target
from benchproof.stats.contrasts import CONTROLS, blocks
from benchproof.stats.overstatement import overstatement

# How the chance of a false accusation is shared: row, column, cell, and the famous prompt as a whole.
SHARES = np.array([[0.2], [0.2], [0.5], [0.1]])
# The famous prompt is unlike the controls when it lies this share of the margin beyond their range.
UNLIKE = 0.5


@dataclass(frozen=True)
class Standard:
    """What a model is held to."""

    scale: tuple[float, float]
    rule_out_boost: float  # the margin
    alpha: float


@dataclass(frozen=True)
class Tuning:
    """Arrays of models, or of terms (row, column, cell) x models. Sizes are in points of the scale."""

    p_adjusted: Floats
    found: Flags
    boost_low: Floats
    boost_high: Floats
    overstatement: Effects
    overstated: Flags  # by more than the margin, and by more than luck or difficulty explains
    cleared: Flags  # of an overstatement as large as the margin
    unlike: Floats  # how far the famous prompt is easier than the controls, or harder if negative; else 0


def assess(cells: Cells, target: Target, standard: Standard) -> Tuning:
    span, alpha = standard.scale[1] - standard.scale[0], standard.alpha
    tests = boosts(cells, target, standard.scale, np.ones(len(cells.count), bool))
    found = _found(cells, target, standard, tests)
    tuned = np.asarray(found[:WHOLE].any(0))
    if tuned.any():
        # Comparing with a tuned model would hide a smaller boost, so the rest are tested without it.
        tests = Boosts(*np.where(tuned, tests, boosts(cells, target, standard.scale, ~tuned)))
        found |= _found(cells, target, standard, tests)
        tuned = np.asarray(found[:WHOLE].any(0))

    famous, controls = famous_and_controls(cells, target)
    excess = overstatement(cells.by_prompt(), famous, controls, ~tuned | tuned.all())
    margin = excess.margin(alpha)
    low, high = tests.interval(alpha)
    beyond = span * tests.beyond[WHOLE]
    return Tuning(
        p_adjusted=_adjusted(tests.p)[:WHOLE],
        found=found[:WHOLE],
        boost_low=span * low[:WHOLE],
        boost_high=span * high[:WHOLE],
        overstatement=excess,
        overstated=(excess.estimate - margin > standard.rule_out_boost) & found.any(0),
        cleared=excess.estimate + margin < standard.rule_out_boost,
        unlike=np.where(np.abs(beyond) > UNLIKE * standard.rule_out_boost, beyond, 0),
    )


def famous_and_controls(cells: Cells, target: Target) -> tuple[int, Flags]:
    """Their places among the prompts of `cells.by_prompt()`."""
    block = blocks(cells.count.shape, target)
    return int(np.ravel_multi_index(target, block.shape)), block.ravel() == CONTROLS


def _adjusted(p: Floats) -> Floats:
    """Bonferroni's adjustment, with weights."""
    return np.asarray(np.minimum(p * np.isfinite(p).sum(1, keepdims=True) / SHARES, 1))


def _found(cells: Cells, target: Target, standard: Standard, tests: Boosts) -> Flags:
    """Significant boosts, less those that only echo another model's larger weakness."""
    found = _adjusted(tests.p) < standard.alpha
    # Of two models, either one's boost is the other's weakness.
    weak = (_adjusted(tests.p_of_loss) < standard.alpha) & (len(cells.count) > 2)
    size = tests.least + tests.most
    for term, model in np.argwhere(found):
        if (weaker := weak[term] & (size[term] < -size[term, model])).any():
            again = boosts(cells, target, standard.scale, ~weaker)
            found[term, model] = _adjusted(again.p)[term, model] < standard.alpha
    return found
