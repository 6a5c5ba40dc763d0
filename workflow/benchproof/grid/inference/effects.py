"""effects.csv: every model's effect on the target's row, column and cell, under both methods."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from benchproof.grid.inference.grid import Grid
from benchproof.grid.inference.placebo import METHODS
from benchproof.stats.cells import Effects
from benchproof.stats.holm import holm


def effects_table(grid: Grid, alpha: float) -> pl.DataFrame:
    methods = {method: test(grid.cells, grid.target) for method, test in METHODS.items()}
    return pl.concat(
        grid.by_term_and_model(
            method=np.full(effects.se.shape, method),
            estimate=effects.estimate,
            ci_low=effects.estimate - effects.margin(alpha),
            ci_high=effects.estimate + effects.margin(alpha),
            p=effects.p,
            p_adjusted=holm(effects.p),
            p_bonferroni=effects.p_bonferroni,
            se=effects.se,
            df=np.where(np.isfinite(effects.df * effects.se), effects.df, np.nan),
            note=why_untested(effects, len(grid.models)),
        ).with_columns(pl.col("note").replace("", None))
        for method, effects in methods.items()
    )


def why_untested(effects: Effects, models: int) -> NDArray[np.str_]:
    """The cause of each missing p-value, and an empty text elsewhere."""
    unestimated = np.isnan(effects.estimate)
    causes = {
        "": np.isfinite(effects.se),
        "too few models to compare": np.full_like(unestimated, models < 2),
        "too few scored drawings to compare with another model": unestimated,
        "too few control levels to estimate the error": effects.df == 0,
        "a drawing that it rests on has no repeat, or the scores do not vary": np.isinf(effects.df),
    }
    return np.select(list(causes.values()), list(causes), "the control scores do not vary between models")
