"""bounds.csv: for each model and term, what was found, what was ruled out and what could have been seen.

An effect is a departure from the average model, which includes the model itself. A boost, `lead` in the
table, is the same thing measured against the other models only.
"""

import numpy as np
import polars as pl

from benchproof.grid.inference.effects import why_untested
from benchproof.grid.inference.grid import Grid, Settings
from benchproof.stats.calibrated import calibrated
from benchproof.stats.cells import Effects, Flags, Floats
from benchproof.stats.contrasts import blocks
from benchproof.stats.holm import holm
from benchproof.stats.power import detectable, over_others
from benchproof.stats.tuning import Tuning


def bounds_table(grid: Grid, tuning: Tuning, settings: Settings) -> pl.DataFrame:
    alpha, power = settings.alpha, settings.power
    effects = calibrated(grid.cells, grid.target)
    p_adjusted, tests = holm(effects.p), max(np.isfinite(effects.p).sum(), 1)
    leads = _leads(grid, effects, tuning.found)
    # The interval comes from another scale, so it is widened if need be to hold the plain difference too.
    tested = np.where(np.isfinite(leads.se), leads.estimate, np.nan)
    boost_low, boost_high = np.minimum(tuning.boost_low, tested), np.maximum(tuning.boost_high, tested)
    detectable_lead = detectable(leads.se, leads.df, alpha, power)
    headroom = np.maximum(settings.scale[1] - (_target_means(grid) - leads.estimate), 0)
    # A boost that outruns the scale shows only as the room that is left, so that much must be excluded too.
    ruled_out = boost_high < np.minimum(settings.rule_out_boost, headroom)
    note = why_untested(effects, len(grid.models))
    no_peers = np.isfinite(effects.se) & np.isnan(boost_high)
    return grid.by_term_and_model(
        estimate=effects.estimate,
        p_adjusted=p_adjusted,
        upper_bound=effects.estimate + effects.margin(alpha),
        detectable_boost=detectable(effects.se, effects.df, alpha, power),
        detectable_boost_adjusted=detectable(effects.se, effects.df, alpha / tests, power),
        lead=leads.estimate,
        detectable_lead=detectable_lead,
        headroom=headroom,
        ceiling_warning=headroom < detectable_lead,
        found=tuning.found,
        ruled_out=ruled_out,
        note=np.where(no_peers, "too few models without a boost to compare with", note),
        boost_low=boost_low,
        boost_high=boost_high,
        boost_p=tuning.p_adjusted,
    ).with_columns(pl.col("note").replace("", None))


def _without_models(grid: Grid, dropped: Flags) -> Effects:
    return calibrated(grid.cells.without(dropped[:, None, None]), grid.target)


def _leads(grid: Grid, effects: Effects, found: Flags) -> Effects:
    """Each model against the others. A boosted model is no yardstick: it would hide a smaller boost."""
    leads = _as_leads(effects)
    for term in np.flatnonzero(found.any(1)):
        among_peers = _as_leads(_without_models(grid, found[term]))
        leads[:, term] = np.where(found[term], leads[:, term], among_peers[:, term])
    return Effects(*leads)


def _as_leads(effects: Effects) -> Floats:
    stretch = over_others(np.isfinite(effects.estimate).sum(1, keepdims=True))
    return np.array([effects.estimate * stretch, effects.se * stretch, effects.df])


def _target_means(grid: Grid) -> Floats:
    """Terms x models: the mean score on the rest of the target's row and column, and on its cell."""
    inside = blocks(grid.shape, grid.target) == np.arange(1, 4)[:, None, None, None]
    prompts = (grid.cells.filled * inside).sum((2, 3))
    return np.asarray((grid.cells.mean * inside).sum((2, 3)) / np.where(prompts > 0, prompts, np.nan))
