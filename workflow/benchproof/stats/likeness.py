"""Are one model's drawings of the famous prompt more alike than its others, and than other models'?"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from benchproof.stats.cells import NEGLIGIBLE, Floats, divide
from benchproof.stats.student import critical

# However many drawings there are, this share of the variance between prompts is put down to their quirks.
QUIRKS = 0.25


@dataclass(frozen=True)
class Likeness:
    """Arrays of models, NaN where the data cannot say."""

    expected: Floats
    half_width: Floats  # of the observed likeness
    p: Floats


def alike(scenes: Sequence[Collection[str]]) -> tuple[int, float, float]:
    """Their count, the mean cosine between pairs of them, and the least sampling variance of that mean."""
    if (count := len(scenes)) < 2:
        return count, np.nan, 0
    things = {thing: code for code, thing in enumerate(sorted(set().union(*scenes)))}
    held = np.zeros((count, len(things)))
    for row, scene in zip(held, scenes, strict=True):
        row[[things[thing] for thing in scene]] = 1
    unit, pairs = divide(held, np.sqrt(held.sum(1, keepdims=True))), count * (count - 1)
    # These sums hold every pair's cosine and its square, so no pair is visited.
    products = unit.T @ unit if len(things) < count else unit @ unit.T
    mean, square = (((each**2).sum() - held.any(1).sum()) / pairs for each in (unit.sum(0), products))
    return count, round(max(mean, 0), 12), max(square - mean**2, 0) / max(pairs / 2 - 1, 1)


def likeness(cells: Floats, famous: int, alpha: float) -> Likeness:
    """`cells` is models x prompts x what `alike` gives."""
    drawings, overlaps, noise = np.moveaxis(cells, -1, 0)
    known = np.isfinite(overlaps)
    elsewhere = known & (np.arange(overlaps.shape[1]) != famous)
    prompts = elsewhere.sum(1)

    def usual(values: Floats) -> Floats:
        return divide(np.where(elsewhere, values, 0).sum(1), prompts)

    known &= (prompts > 0)[:, None]
    departure = np.where(known, overlaps - usual(overlaps)[:, None], 0)
    # Some prompts call for their scenery, as a boat does for water. The other models show which.
    residual = departure - divide(departure.sum(0) - departure, known.sum(0) - known)

    squares, df = (elsewhere * residual**2).sum(1), np.maximum(prompts - 1, 0)
    variance = np.maximum(divide(squares, df), divide(squares.sum(), df.sum()))
    tested = known[:, famous] & (df > 1) & (variance > NEGLIGIBLE)
    variance, df = np.where(tested, variance, np.nan), np.maximum(df, 1)
    fewer = divide(usual(drawings), drawings[:, famous])
    # More drawings average the noise away, the other models' too. With fewer, all is taken for noise.
    averaged = known[:, famous] * usual(noise) * np.maximum(1 - fewer, 0)
    averaged += divide(averaged.sum() - averaged, (known[:, famous].sum() - 1.0) ** 2)
    left = np.where(fewer > 1, variance * fewer, np.maximum(variance - averaged, QUIRKS * variance))
    return Likeness(
        expected=np.where(tested, np.clip(overlaps[:, famous] - residual[:, famous], 0, 1), np.nan),
        half_width=critical(alpha, df) * np.sqrt(variance * fewer),
        p=special.stdtr(df, -residual[:, famous] / np.sqrt(left + divide(variance, prompts))),
    )
