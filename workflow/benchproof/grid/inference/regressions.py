"""The published regression and its calibrated form: on the target, and on every other cell as a placebo."""

from itertools import product

import numpy as np
import polars as pl
from numpy.typing import NDArray

from benchproof.core.results import Tables
from benchproof.grid.inference.grid import Grid
from benchproof.stats.calibrated import calibrated
from benchproof.stats.cells import Effects
from benchproof.stats.holm import holm
from benchproof.stats.regression import hc3

METHODS = {"calibrated": calibrated, "hc3": hc3}
METHOD_NAMES = {"calibrated": "Calibrated", "hc3": "HC3"}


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
            note=why_untested(effects),
        )
        for method, effects in methods.items()
    )


def why_untested(effects: Effects) -> NDArray[np.str_]:
    """The cause of each missing p-value, and an empty text elsewhere."""
    unestimated = np.isnan(effects.estimate)
    causes = {
        "": np.isfinite(effects.se),
        "too few models to compare": np.full_like(unestimated, unestimated.shape[1] < 2),
        "too few scored drawings to compare with another model": unestimated,
        "too few control levels to estimate the error": effects.df == 0,
        "a drawing that it rests on has no repeat, or the scores do not vary": np.isinf(effects.df),
    }
    return np.select(list(causes.values()), list(causes), "the control scores do not vary between models")


def placebo_tests(grid: Grid) -> pl.DataFrame:
    """A row for each method, cell taken as the target, term and model."""
    keys = {"method": METHODS, "first_level": grid.levels[0], "second_level": grid.levels[1]}
    keys |= {"term": grid.terms, "model": grid.models}
    fits = [test(grid.cells, cell) for test, cell in product(METHODS.values(), np.ndindex(grid.shape[1:]))]
    tests = pl.DataFrame(list(product(*keys.values())), list(keys), orient="row")
    return tests.with_columns(
        estimate=np.ravel([fit.estimate for fit in fits]), p=np.ravel([fit.p for fit in fits])
    ).fill_nan(None)


def placebo_tables(placebos: pl.DataFrame, is_target: pl.Expr, alpha: float) -> Tables:
    """A cell is flagged by an effect of either sign, but ranked by evidence of a boost."""
    p = pl.col("p")
    counts = {"tests": p.count(), "rejected": (p < alpha).sum()}
    rates = placebos.group_by("method", "term", maintain_order=True).agg(**counts, rate=(p < alpha).mean())
    cells = placebos.group_by("method", "first_level", "second_level", maintain_order=True).agg(
        is_target=is_target.first(),
        **counts,
        smallest_p=p.min(),
        boost_p=pl.when(pl.col("estimate") > 0).then(p / 2).otherwise(1 - p / 2).min(),
        flagged=(p * p.count() < alpha).any(),
    )
    # Rounded, so that cells which tie are not split by the last bits.
    rank = pl.col("boost_p").round_sig_figs(9).rank("min").over("method")
    return {"placebo": rates, "placebo_cells": cells.with_columns(boost_rank=rank)}
