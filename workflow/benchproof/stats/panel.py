"""Several judges' mean, from which an answer gains nothing when a harsh judge missed it."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import cg

from benchproof.stats.cells import Codes, Floats, divide
from benchproof.stats.grouped import codes, floats

REGULAR = 0.25  # A judge with this share of the busiest one's grades counts in full.


def panel_mean(rows: pl.DataFrame, score: str, answers: Sequence[str], task: str | None = None) -> pl.Expr:
    """For each row, its answer's level in the least-squares fit of `score ~ judge + answer`.

    `answers` are the columns that name one, and those up to "model" name its run. Each `task` has a fit of
    its own. The fit is sparse, since a crowd has many judges.
    """
    judges = ["judge", task] if task else ["judge"]
    judge, answer = (codes(rows, pl.struct(key).hash()) for key in (judges, answers))
    is_given, values = floats(rows, pl.col(score).is_not_null()), floats(rows, pl.col(score).fill_null(0))
    counts = np.bincount(answer, is_given)
    share = is_given / counts.clip(1)[answer]

    information = leniency_information(sparse.csr_array((share, (judge, answer))))
    apart = is_given * (values - np.bincount(answer, share * values)[answer])
    leniency = fitted_leniency(
        information, np.bincount(judge, apart).astype(float), np.bincount(judge, is_given)
    )
    means = np.bincount(answer, share * (values - leniency[judge])).round(12)
    levels = rows.select(
        run=pl.struct(answers[: answers.index("model") + 1]).hash(),
        shift=np.bincount(answer, share * leniency[judge]).round(9)[answer] + 0.0,  # so that -0 groups with 0
        level=pl.lit(np.where(counts, means, np.nan)[answer]).fill_nan(None),
        low=pl.min(score).over(task or pl.lit(0)),
        high=pl.max(score).over(task or pl.lit(0)),
    )
    return pl.lit(_within_range(levels).alias(score))


def leniency_information(shares: sparse.csr_array) -> sparse.csr_array:
    """The fit's information matrix, from each judge's share of each answer's grades."""
    given = shares.sign()
    return sparse.diags_array(given.sum(1)) - shares @ given.T


def fitted_leniency(information: sparse.csr_array, totals: Floats, grades: Codes) -> Floats:
    """Solves the normal equations. Judges compare only within a group that shared answers link.

    Leniency is measured from the group's mean, in which a judge with few `grades` counts for little.
    """
    _, group = connected_components(information, directed=False)
    np.maximum.at(busiest := np.zeros(len(group)), group, grades)
    weight = np.minimum(grades, REGULAR * busiest[group])
    weight = divide(weight, np.bincount(group, weight)[group])
    held = sparse.diags_array(pl.Series(group).is_first_distinct().to_numpy(), dtype=float)
    leniency, _ = cg(information + held, totals - weight * np.bincount(group, totals)[group], rtol=1e-14)
    return np.asarray(leniency - np.bincount(group, weight * leniency)[group])


def _within_range(levels: pl.DataFrame) -> pl.Series:
    """A fail cannot be lowered, so the run's other answers that had the same judges make up for it."""
    level, alike = pl.col("level"), ("run", "shift")
    kept = level.clip("low", "high")
    levels = levels.with_columns(kept, excess=(kept - level).mean().over(alike))
    room = pl.when(pl.col("excess") > 0).then("low").otherwise("high") - level
    share = (-pl.col("excess") / room.mean().over(alike)).fill_nan(0).clip(0, 1)
    return levels.select((level + share * room).round(12)).to_series()
