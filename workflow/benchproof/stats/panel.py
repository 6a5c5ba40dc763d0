"""Several judges' mean, from which an answer gains nothing when a harsh judge missed it."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import cg

from benchproof.stats.grouped import codes, floats


def panel_mean(rows: pl.DataFrame, score: str, answers: Sequence[str], task: str | None = None) -> pl.Expr:
    """For each row, its answer's level in the least-squares fit of `score ~ judge + answer`.

    `answers` are the columns that name one. Each `task` has a fit of its own, and no mean leaves the range
    of its scores. The fit is sparse, since a crowd has many judges.
    """
    judges = ["judge", task] if task else ["judge"]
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
    level = pl.lit(pl.Series(score, np.where(counts, means, np.nan)[answer])).fill_nan(None)
    return level.clip(*(end.over(task) if task else end for end in (pl.min(score), pl.max(score))))
