"""The two tables that the verdicts rest on: bounds.csv, of boosts, and overstatement.csv.

An effect is a departure from the average model, which includes the model itself. A boost, `lead` in the
table, is the same thing measured against the other models only.
"""

import numpy as np
import polars as pl

from benchproof.core.results import Tables
from benchproof.grid.inference.grid import Grid, GridSettings, with_blanks
from benchproof.grid.inference.regressions import why_untested
from benchproof.stats.calibrated import calibrated
from benchproof.stats.cells import Effects, Flags, Floats
from benchproof.stats.contrasts import blocks
from benchproof.stats.holm import holm
from benchproof.stats.power import detectable, over_others
from benchproof.stats.tuning import Tuning, assess, famous_and_controls

RESTS_ON_UNREAD = "the result depends on answers that could not be read"
RESTS_ON_UNGRADED = "the result depends on answers that could not be graded"


def verdict_tables(grid: Grid, settings: GridSettings) -> Tables:
    tuning = assess(grid.cells, grid.target, settings)
    return {
        "bounds": _bounds(grid, tuning, settings),
        "overstatement": _overstatement(grid, tuning, settings.alpha),
    }


def with_failures(tables: Tables, as_worst: Tables, margin: float) -> Tables:
    """A model may draw the famous prompt no better than the others, but fail less often on it.

    Where that overstates it, its row is the one in which a reply with no drawing has the worst score.
    """
    own, counted = tables["overstatement"], as_worst["overstatement"]
    matters = _show_overstatement(counted, _shift(own, counted), margin)
    counted = counted.with_columns(pl.col("overstated") | own["overstated"]).filter(matters)
    is_hidden = pl.col("model").is_in(counted["model"].implode()) & ~pl.col("found")
    return {
        "overstatement": own.update(counted, "model"),
        "bounds": checked_against(tables["bounds"], as_worst["bounds"], is_hidden),
    }


def with_ungraded(tables: Tables, as_worst: Tables, margin: float) -> Tables:
    """A judge fails most on the worst answers, which can hide an overstatement or make one."""
    own, counted = tables["overstatement"], as_worst["overstatement"]
    shift = _shift(own, counted)
    is_gone = (own["overstatement"] + shift <= margin) & (shift < -margin / 2)
    is_doubted = pl.when("overstated").then(is_gone).otherwise(_show_overstatement(counted, shift, margin))
    doubted = own.with_columns(
        ci_low=pl.min_horizontal("ci_low", counted["ci_low"]),
        ci_high=pl.max_horizontal("ci_high", counted["ci_high"]),
        overstated=False,
        cleared=False,
        note=pl.lit(RESTS_ON_UNGRADED),
    ).filter(own.select(is_doubted).to_series())
    is_found_anyway = pl.col("found") & as_worst["bounds"]["found"]
    differs = pl.col("model").is_in(doubted["model"].implode()) & ~is_found_anyway
    return {
        "overstatement": own.update(doubted, "model"),
        "bounds": checked_against(tables["bounds"], as_worst["bounds"], differs, RESTS_ON_UNGRADED),
    }


def _shift(own: pl.DataFrame, counted: pl.DataFrame) -> pl.Series:
    """What each model's own failures, once counted, add to its gap between the famous prompt and the rest."""
    gap, gap_counted = (each["famous_score"] - each["control_score"] for each in (own, counted))
    return gap_counted - gap


def _show_overstatement(counted: pl.DataFrame, shift: pl.Series, margin: float) -> pl.Series:
    return (counted["ci_low"] > 0) & (counted["overstatement"] > margin) & (shift > margin / 2)


def checked_against(
    bounds: pl.DataFrame, read: pl.DataFrame, differs: pl.Expr, note: str = RESTS_ON_UNREAD
) -> pl.DataFrame:
    """Where it `differs`, a term must stand under both readings of the answers that failed."""
    either = {
        "found": pl.lit(False),
        "ruled_out": pl.col("ruled_out") & read["ruled_out"],
        "boost_low": pl.min_horizontal("boost_low", read["boost_low"]),
        "boost_high": pl.max_horizontal("boost_high", read["boost_high"]),
        "boost_p": pl.max_horizontal("boost_p", read["boost_p"].fill_null(1)),
        "note": pl.lit(note),
    }
    return bounds.with_columns(
        pl.when(differs).then(new).otherwise(name).alias(name) for name, new in either.items()
    )


def _bounds(grid: Grid, tuning: Tuning, settings: GridSettings) -> pl.DataFrame:
    """For each model and term: what was found, what was ruled out and what could have been seen."""
    alpha, power = settings.alpha, settings.power
    effects = calibrated(grid.cells, grid.target)
    tests, boosts = max(np.isfinite(effects.p).sum(), 1), _boosts(grid, effects, tuning.found)
    # The interval comes from another scale, so it is widened if need be to hold the plain difference too.
    tested = np.where(np.isfinite(boosts.se), boosts.estimate, np.nan)
    boost_low, boost_high = np.minimum(tuning.boost_low, tested), np.maximum(tuning.boost_high, tested)
    detectable_lead = detectable(boosts.se, boosts.df, alpha, power)

    inside = blocks(grid.shape, grid.target) == np.arange(1, 4)[:, None, None, None]
    scores = _ratio((grid.cells.mean * inside).sum((2, 3)), (grid.cells.filled * inside).sum((2, 3)))
    headroom = np.maximum(settings.scale[1] - (scores - boosts.estimate), 0)
    no_peers = np.isfinite(effects.se) & np.isnan(boost_high)
    return grid.by_term_and_model(
        estimate=effects.estimate,
        p_adjusted=holm(effects.p),
        upper_bound=effects.estimate + effects.margin(alpha),
        detectable_boost=detectable(effects.se, effects.df, alpha, power),
        detectable_boost_adjusted=detectable(effects.se, effects.df, alpha / tests, power),
        lead=boosts.estimate,
        detectable_lead=detectable_lead,
        headroom=headroom,
        ceiling_warning=headroom < detectable_lead,
        found=tuning.found,
        # A boost that outruns the scale shows only as the room that is left, so that must be excluded too.
        ruled_out=boost_high < np.minimum(settings.rule_out_boost, headroom),
        note=np.where(no_peers, "too few models without a boost to compare with", why_untested(effects)),
        boost_low=boost_low,
        boost_high=boost_high,
        boost_p=tuning.p_adjusted,
    )


def _boosts(grid: Grid, effects: Effects, found: Flags) -> Effects:
    """Each model against the others, less any with a boost, which would hide a smaller one."""

    def against_others(effects: Effects) -> Floats:
        stretch = over_others(np.isfinite(effects.estimate).sum(1, keepdims=True))
        return np.array([effects.estimate * stretch, effects.se * stretch, effects.df])

    boosts = against_others(effects)
    for term in np.flatnonzero(found.any(1)):
        among_peers = against_others(calibrated(grid.cells.without(found[term, :, None, None]), grid.target))
        boosts[:, term] = np.where(found[term], boosts[:, term], among_peers[:, term])
    return Effects(*boosts)


def _overstatement(grid: Grid, tuning: Tuning, alpha: float) -> pl.DataFrame:
    cells, excess = grid.cells.by_prompt(), tuning.overstatement
    famous, controls = famous_and_controls(grid.cells, grid.target)
    drew, score = cells.filled[:, famous], cells.mean[:, famous]
    causes = {
        "": np.isfinite(excess.se),
        "it has no score on the famous prompt": drew == 0,
        "there is no untuned model to compare it with on the same prompts": np.isnan(excess.estimate),
    }
    columns = {
        "model": grid.models,
        "famous_samples": cells.count[:, famous].astype(int),
        "famous_score": _ratio(score, drew),
        "others_score": _ratio(score.sum() - score, drew.sum() - drew),
        "control_score": _ratio(cells.mean[:, controls].sum(1), cells.filled[:, controls].sum(1)),
        "overstatement": excess.estimate,
        "ci_low": excess.estimate - excess.margin(alpha),
        "ci_high": excess.estimate + excess.margin(alpha),
        "beyond_controls": tuning.unlike,
        "overstated": tuning.overstated,
        "cleared": tuning.cleared,
        "note": np.select(list(causes.values()), list(causes), "the scores do not vary between samples"),
    }
    return with_blanks(columns)


def _ratio(total: Floats, count: Floats) -> Floats:
    return total / np.where(count > 0, count, np.nan)
