"""The overstatement: how much further ahead a model is on the famous prompt than on the controls.

The prompts are taken as given, so luck with the famous one is part of the quantity and only the samples are
noise. More samples therefore narrow it without limit. It bounds the harm to a score, and never shows tuning.
"""

import numpy as np

from benchproof.stats.cells import NEGLIGIBLE, Cells, Effects, Flags, divide
from benchproof.stats.components import SampleNoise
from benchproof.stats.twoway import two_way

# Fewer samples than this can all miss a model's rare failures, so their own variance is not trusted alone.
ENOUGH_SAMPLES = 10


def overstatement(cells: Cells, famous: int, controls: Flags, peers: Flags) -> Effects:
    """For each model, against those of `peers` other than itself. `cells` is models x prompts."""
    control = cells.filled * controls
    fit = two_way(control)
    level, count = fit.effects(cells.mean), cells.count[:, famous]
    known = (count > 0) & control.any(1)
    others = (known & peers) * (1 - np.eye(len(peers))) * (fit.group[:, None] == fit.group)
    contrast = np.eye(len(peers)) - divide(others, others.sum(1, keepdims=True))

    (on_famous, famous_df), (on_controls, control_df) = sample_variances(cells, famous, controls)
    control_loads = (np.tensordot(contrast, fit.influence(), 1) ** 2 * divide(1, cells.count)).sum(2)
    parts = np.hstack([contrast**2 * divide(on_famous, count), control_loads * on_controls])
    variance = parts.sum(1)
    # Satterthwaite's degrees of freedom.
    df = divide(1, divide(divide(parts, variance[:, None]) ** 2, np.append(famous_df, control_df)).sum(1))
    compared = known & others.any(1)
    return Effects(
        np.where(compared, contrast @ (cells.mean[:, famous] - level), np.nan),
        np.sqrt(np.where(compared & (variance > NEGLIGIBLE), variance, np.nan)),
        np.maximum(df, 1),
    )


def sample_variances(cells: Cells, famous: int, controls: Flags) -> tuple[SampleNoise, SampleNoise]:
    """On the famous prompt, then on the controls."""
    repeats = cells.count - cells.filled
    squares, df = cells.squares[:, controls].sum(1), repeats[:, controls].sum(1)
    # Without repeats, all that models differ by from prompt to prompt is counted as noise.
    control = cells.filled * controls
    fit = two_way(control)
    squares = np.where(df > 0, squares, (control * fit.residuals(cells.mean) ** 2).sum(1))
    df = np.where(df > 0, df, (control * (1 - fit.leverage())).sum(1))
    on_controls = divide(squares, df)

    own_df = repeats[:, famous]
    pooled = divide(cells.squares[:, famous].sum(), own_df.sum())
    borrowed = np.maximum(on_controls, pooled)
    # The borrowed variance stands in for the samples that are lacking, and always for one.
    lacking = np.maximum(ENOUGH_SAMPLES - 1 - own_df, 1)
    on_famous = (cells.squares[:, famous] + lacking * borrowed) / (own_df + lacking)
    famous_df = own_df + np.minimum(lacking, np.maximum(df, own_df.sum()))
    return SampleNoise(on_famous, famous_df), SampleNoise(on_controls, df)
