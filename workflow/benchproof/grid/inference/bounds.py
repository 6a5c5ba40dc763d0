"""bounds.csv: for each calibrated effect, what was found, what was ruled out and what could have been seen.

An effect is a departure from the average model, which includes the model itself. A `lead` is the same
thing measured against the other models only, and so is the size of a boost in the everyday sense.
"""

import numpy as np
import polars as pl

from benchproof.grid.inference.effects import why_untested
from benchproof.grid.inference.grid import Grid, Settings
from benchproof.stats.calibrated import calibrated
from benchproof.stats.cells import NEGLIGIBLE, Effects, Flags, Floats
from benchproof.stats.contrasts import blocks
from benchproof.stats.holm import holm
from benchproof.stats.power import detectable, over_others


def bounds_table(grid: Grid, settings: Settings) -> pl.DataFrame:
    alpha, power = settings.alpha, settings.power
    effects = calibrated(grid.cells, grid.target)
    p_adjusted, tests = holm(effects.p), max(np.isfinite(effects.p).sum(), 1)
    found = _boosts(grid, effects, p_adjusted < alpha, alpha / tests)
    leads = _leads(grid, effects, found)
    lead_high = leads.estimate + leads.margin(alpha)
    detectable_lead = detectable(leads.se, leads.df, alpha, power)
    headroom = np.maximum(settings.scale[1] - (_target_means(grid) - leads.estimate), 0)
    # A boost that outruns the scale shows only as the room that is left, so that much must be excluded too.
    ruled_out = lead_high < np.minimum(settings.rule_out_boost, headroom)
    note = why_untested(effects, len(grid.models))
    no_peers = np.isfinite(effects.se) & np.isnan(leads.se)
    return grid.by_term_and_model(
        estimate=effects.estimate,
        p_adjusted=p_adjusted,
        upper_bound=effects.estimate + effects.margin(alpha),
        detectable_boost=detectable(effects.se, effects.df, alpha, power),
        detectable_boost_adjusted=detectable(effects.se, effects.df, alpha / tests, power),
        lead=leads.estimate,
        lead_low=leads.estimate - leads.margin(alpha),
        lead_high=lead_high,
        detectable_lead=detectable_lead,
        headroom=headroom,
        ceiling_warning=headroom < detectable_lead,
        found=found,
        ruled_out=ruled_out & ~found,
        note=np.where(no_peers, "too few models without a boost to compare with", note),
    ).with_columns(pl.col("note").replace("", None))


def _without_models(grid: Grid, dropped: Flags) -> Effects:
    return calibrated(grid.cells.without(dropped[:, None, None]), grid.target)


def _boosts(grid: Grid, effects: Effects, significant: Flags, threshold: float) -> Flags:
    """Significant positive effects, less those that only echo another model's larger weakness."""
    found = significant & (effects.estimate > 0)
    for term, model in np.argwhere(found):
        estimate = effects.estimate[term]
        weaker = significant[term] & (estimate < -estimate[model] - NEGLIGIBLE)
        if weaker.any():
            again = _without_models(grid, weaker)
            found[term, model] = again.estimate[term, model] > 0 and again.p[term, model] < threshold
    return found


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
