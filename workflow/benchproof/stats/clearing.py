"""How likely more samples are to clear an untuned model, and how much of a boost the scale lets show."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from benchproof.stats.cells import Cells, Floats, Target, divide
from benchproof.stats.overstatement import sample_variances
from benchproof.stats.power import Design, Variances, over_others
from benchproof.stats.student import critical
from benchproof.stats.tuning import Standard, famous_and_controls

# Above the share that must be cleared in practice, since a pilot's variances are themselves estimates.
CLEARED = 0.9
# Where no design clears that many, the cheapest is chosen that comes this close to the best.
NEARLY = 0.03
# Past this share of the room that is left, a boost is mostly cut off, and its power cannot be predicted.
USABLE_ROOM = 0.8


@dataclass(frozen=True)
class Outlook:
    """For designs with the present models and levels."""

    half_width: Floats  # designs x models: of the overstatement's interval
    cleared: Floats  # the share of untuned models

    def cheapest(self, power: float) -> int:
        """Of designs in order of cost."""
        enough = self.cleared >= max(CLEARED, power)
        return int(np.argmax(enough if enough.any() else self.cleared >= self.cleared.max() - NEARLY))


def outlook(
    cells: Cells, target: Target, present: Design, variances: Variances, samples: Floats, standard: Standard
) -> Outlook:
    """`samples` has a line for each design: the samples of every prompt, and those of the famous one."""
    rows, columns, models = present.rows - 1, present.columns - 1, len(cells.count)
    (on_famous, _), (on_controls, _) = sample_variances(
        cells.by_prompt(), *famous_and_controls(cells, target)
    )
    usual, famous = np.hsplit(samples * (1 - present.missing), 2)
    # A pilot's few samples of the famous prompt may all have gone well.
    own = np.maximum(on_famous, on_controls) / famous + on_controls / (usual * rows * columns)
    noise = own + (own.sum(1, keepdims=True) - own) / (present.models - 1) ** 2
    half_width = critical(standard.alpha, np.maximum(famous, 9)) * np.sqrt(noise)

    luck = variances.row * (1 + 1 / rows) + variances.column * (1 + 1 / columns)
    luck += variances.cell * (1 + 1 / (rows * columns))
    deviation = np.sqrt(luck * over_others(present.models) + noise)
    scored = cells.count.reshape(models, -1).any(1)
    return Outlook(
        half_width, special.ndtr(divide(standard.margin - half_width, deviation))[:, scored].mean(1)
    )


def before_the_ceiling(shown: Floats, room: Floats) -> Floats:
    """The boost that raises the mean score by `shown`, when no score can rise by more than its `room`.

    NaN where no boost would.
    """
    if not room.size:
        return shown
    steps = np.append(0, np.sort(room))
    rises = (np.cumsum(steps) + steps * np.arange(room.size, -1, -1)) / room.size
    return np.where(shown < USABLE_ROOM * rises[-1], np.interp(shown, rises, steps), np.nan)
