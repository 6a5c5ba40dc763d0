"""Several judges' mean, from which an answer gains nothing when a harsh judge missed it."""

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import cg

from benchproof.stats.grouped import codes, floats


def panel_mean(rows: pl.DataFrame, score: str, judges: list[str], answers: list[str]) -> pl.Series:
    """For each row, its answer's level in the least-squares fit of `score ~ judge + answer`.

    `judges` and `answers` are the columns that name them. The fit is sparse, since a crowd has many judges.
    """
    judge, answer = (codes(rows, pl.struct(key).hash()) for key in (judges, answers))
    is_given, values = floats(rows, pl.col(score).is_not_null()), floats(rows, pl.col(score).fill_null(0))
    counts = np.bincount(answer, is_given)
    share = is_given / counts.clip(1)[answer]

    given, shares = (sparse.csr_array((each, (judge, answer))) for each in (is_given, share))
    information = sparse.diags_array(given.sum(1)) - shares @ given.T
    apart = is_given * (values - np.bincount(answer, share * values)[answer])
    # Judges compare only within a group that shared answers link. One of each is held at 0 for the fit.
    _, group = connected_components(information, directed=False)
    held = sparse.diags_array(pl.Series(group).is_first_distinct().to_numpy(), dtype=float)
    leniency, _ = cg(information + held, np.bincount(judge, apart), rtol=1e-14)
    leniency -= (np.bincount(group, leniency) / np.bincount(group))[group]
    means = np.bincount(answer, share * (values - leniency[judge])).round(12)
    return pl.Series(score, np.where(counts, means, np.nan)[answer]).fill_nan(None)
