"""Win rates and their leads by a judge's verdicts: as counted, as fitted, and at equal length and style."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import special

from benchproof.checks.claims import Leads, leads_on_items
from benchproof.stats.bounded import ALPHA, Sampling, bounded_mean
from benchproof.stats.bradley_terry import Fit, Games, fit
from benchproof.stats.cells import Codes, Floats, divide
from benchproof.stats.grouped import floats
from benchproof.stats.sandwich import Scores, shares
from benchproof.stats.student import Z


class WinRates(NamedTuple):
    rate: Floats
    low: Floats
    high: Floats
    battles: Codes
    leads: Leads
    strength: Floats | None = None


def raw(rows: pl.DataFrame, games: Games) -> WinRates:
    score, weight = floats(rows, "raw"), np.tile(floats(rows, "raw_weight"), 2)
    score = np.concatenate([score, 1 - score])
    counts = np.isfinite(score) & (weight > 0)
    player, question = np.concatenate([games.a, games.b])[counts], np.tile(games.question, 2)[counts]
    score, weight, played = score[counts], weight[counts], np.bincount(player, minlength=games.models)
    low, high = np.full((2, games.models), np.nan)
    for model, own in enumerate(np.split(np.argsort(player, kind="stable"), np.cumsum(played)[:-1])):
        design = Sampling(np.unique(question[own], return_inverse=True)[1], weight=weight[own])
        if len(own):
            _, (low[model],), (high[model],) = bounded_mean(score[own][None], (0, 1), design)
    rates = shares(score, question, player, games.models, weight)
    return of_shares(rates, low, high, played, games.baseline)


def of_shares(rates: Scores, low: Floats, high: Floats, battles: Codes, baseline: int | None) -> WinRates:
    if baseline is not None:
        rates.value[baseline] = low[baseline] = high[baseline] = 0.5
        rates.covariance[baseline] = rates.covariance[:, baseline] = 0
    # A lead is as unsure as its two rates, whose intervals are wider than their errors where counts are low.
    stretch = np.fmax(divide(np.maximum(rates.value - low, high - rates.value), rates.half_width), 1)
    widened = replace(rates, covariance=rates.covariance * np.outer(stretch, stretch))
    return WinRates(rates.value, low, high, battles, Leads.between(widened))


def fitted(games: Games, covariates: Floats | None = None) -> WinRates:
    rates = of_fit(fit(games, covariates), games.played, games.baseline)
    if games.models > 2 or covariates is not None:
        return rates
    # Two models need no fit, and its test is weakest where one of them wins nearly every time.
    first = np.where(games.a == 0, games.score, 1 - games.score)
    scores, design = np.array([first, 1 - first]), Sampling(games.question, weight=games.weight)
    rate, low, high = bounded_mean(scores, (0, 1), design)
    return rates._replace(rate=rate, low=low, high=high, leads=leads_on_items(scores, 1, design))


def controlled(games: Games, controls: dict[str, Floats], gap: Floats) -> WinRates:
    """The effect of length has two likely forms. One gives the rates, and the intervals reach to the other.

    In one, each model has a slope of its own. In the other they share one, and a gap from the baseline is
    measured half against the model's own usual gap, as in AlpacaEval (Dubois et al., 2024).
    """
    covariates = np.column_stack([*controls.values()])
    if "length" not in controls:
        return fitted(games, covariates)
    own_slopes = fit(games, covariates, controls["length"])
    if games.baseline is None:
        chosen, other = own_slopes, fit(games, covariates)
    else:
        rescaled = controls | {"length": (controls["length"] + squashed(gap, games.a + games.b)) / 2}
        chosen, other = fit(games, np.column_stack([*rescaled.values()])), own_slopes
    odds = chosen.log_odds
    doubt = (other.log_odds.value - odds.value) / Z
    widened = replace(odds, covariance=odds.covariance + np.outer(doubt, doubt))
    return of_fit(Fit(chosen.strength, widened), games.played, games.baseline)


def of_fit(found: Fit, battles: Codes, baseline: int | None) -> WinRates:
    strength, odds = found
    rate, low, high = special.expit([odds.value, odds.value - odds.half_width, odds.value + odds.half_width])
    # Even an unbroken run of wins leaves the room that an exact interval would. A baseline has none.
    kept = np.where(np.arange(len(battles)) == baseline, 1, (ALPHA / 2) ** (1 / battles))
    low, high = np.minimum(low, rate * kept), np.maximum(high, 1 - (1 - rate) * kept)
    return WinRates(rate, low, high, battles, Leads.between(odds, are_log_odds=True), strength.value)


def squashed(gap: Floats, group: Codes) -> Floats:
    """From -1 to 1. The root mean square is a group's standard deviation with each pair taken both ways."""
    known = np.nan_to_num(gap)
    scale = np.sqrt(divide(np.bincount(group, known**2), np.bincount(group, np.isfinite(gap)).astype(float)))
    return np.tanh(divide(known, scale[group]))
