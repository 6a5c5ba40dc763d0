"""How often swapping two answers changes the verdict, and what that allows one to claim."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from benchproof.stats.cells import Codes, Floats
from benchproof.stats.intervals import clopper_pearson
from benchproof.stats.sequential import cases_needed, cases_needed_at, shown_below
from benchproof.stats.student import critical


@dataclass(frozen=True)
class Flips:
    pairs: int
    unread: int
    flips: int
    questions: int
    rate: float | None  # of the pairs that were read
    low: float | None
    high: float | None
    # Whether the rate is shown to be below the margin even if every unread pair flipped.
    below: bool
    # Pairs in all to show that: if no other flips, and with an 80% chance at the present rate.
    needed: int | None
    needed_at_rate: int | None

    @property
    def read(self) -> int:
        return self.pairs - self.unread


def count_flips(flipped: Floats, question: Codes, margin: float) -> Flips:
    """Each pair is 1 if it flipped, 0 if it did not, and NaN if a verdict is missing."""
    read = np.isfinite(flipped)
    rate = low = high = None
    if read.any():
        rate, worth = float(flipped[read].mean()), effective_size(flipped[read], question[read])
        low, high = map(float, clopper_pearson(rate * worth, (1 - rate) * worth))
    doubtful = np.nan_to_num(flipped, nan=1)
    share, worth = float(doubtful.sum() / max(len(flipped), 1)), effective_size(doubtful, question)
    questions = len(np.unique(question))
    # However many pairs they have, too few questions cannot rule out that some questions always flip.
    below = shown_below(share * worth, worth, margin) and shown_below(0, questions, margin)

    def pairs_for(cases: int | None) -> int | None:
        if cases is None or not len(flipped):
            return cases
        return ceil(round(len(flipped) * max(cases / worth, (cases_needed(margin) or 0) / questions), 6))

    return Flips(
        len(flipped),
        int(np.sum(~read)),
        int(np.nansum(flipped)),
        questions,
        rate,
        low,
        high,
        below,
        pairs_for(cases_needed(margin, share * worth)),
        pairs_for(cases_needed_at(margin, share)) if read.any() else None,
    )


def effective_size(values: Floats, question: Codes) -> float:
    """How many independent pairs these are worth, after Korn and Graubard (1998)."""
    pairs, questions = len(values), len(np.unique(question))
    if questions in (pairs, 1) or not 0 < (share := values.mean()) < 1:
        return questions
    variance = np.sum(np.bincount(question, values - share) ** 2) / pairs**2 * questions / (questions - 1)
    fewer = (critical(0.05, pairs - 1) / critical(0.05, questions - 1)) ** 2
    return float(np.clip(share * (1 - share) / max(variance, 1e-300) * fewer, questions, pairs))
