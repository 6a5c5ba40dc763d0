"""How likely more samples are to clear an untuned model, and how much of a boost the scale lets show."""

import numpy as np
from scipy import special

from benchproof.stats.cells import Cells, Floats, Target, divide
from benchproof.stats.overstatement import sample_variances
from benchproof.stats.power import GridSize, Variances, over_others
from benchproof.stats.student import critical
from benchproof.stats.tuning import Standard, famous_and_controls

# Past this share of the room that is left, a boost is mostly cut off, and its power cannot be predicted.
USABLE_ROOM = 0.8


def outlook(
    cells: Cells, target: Target, present: GridSize, variances: Variances, samples: Floats, standard: Standard
) -> tuple[Floats, Floats]:
    """The overstatement's half-width, as designs x models, and the share of untuned models that each clears.

    `samples` has a line for each design: the samples of every prompt, and those of the famous one.
    """
    rows, columns, models = present.rows - 1, present.columns - 1, len(cells.count)
    on_famous, on_controls = sample_variances(cells.by_prompt(), *famous_and_controls(cells, target))
    usual, famous = np.hsplit(samples * (1 - present.missing), 2)
    # A pilot's few samples of the famous prompt may all have gone well.
    own = np.maximum(on_famous.variance, on_controls.variance) / famous
    own += on_controls.variance / (usual * rows * columns)
    noise = own + (own.sum(1, keepdims=True) - own) / (present.models - 1) ** 2
    half_width = critical(standard.alpha, np.maximum(famous, 9)) * np.sqrt(noise)

    luck = variances.row * (1 + 1 / rows) + variances.column * (1 + 1 / columns)
    luck += variances.cell * (1 + 1 / (rows * columns))
    deviation = np.sqrt(luck * over_others(present.models) + noise)
    scored = cells.count.reshape(models, -1).any(1)
    cleared = special.ndtr(divide(standard.rule_out_boost - half_width, deviation))
    return half_width, cleared[:, scored].mean(1)


def chance_to_clear(estimate: float, truth: float, half_widths: Floats, standard: Standard) -> Floats:
    """Conditional power: the present samples stay. The first half-width is that of `estimate`."""
    kept = np.minimum(half_widths / half_widths[0], 1) ** 2
    room = standard.rule_out_boost - half_widths - kept * estimate - (1 - kept) * truth
    deviation = half_widths / special.ndtri(1 - standard.alpha / 2) * np.sqrt(1 - kept)
    return np.where(kept < 1, special.ndtr(divide(room, deviation)), 0)


def before_the_ceiling(shown: Floats, room: Floats) -> Floats:
    """The boost that raises the mean score by `shown`, when no score can rise by more than its `room`.

    NaN where no boost would.
    """
    if not room.size:
        return shown
    steps = np.append(0, np.sort(room))
    rises = (np.cumsum(steps) + steps * np.arange(room.size, -1, -1)) / room.size
    return np.where(shown < USABLE_ROOM * rises[-1], np.interp(shown, rises, steps), np.nan)
