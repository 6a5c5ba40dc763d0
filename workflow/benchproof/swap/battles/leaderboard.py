"""One judge's ranking of the models, by each method that its battles allow."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import special

from benchproof.checks.claims import Leads, ranks
from benchproof.checks.decide import Z
from benchproof.stats.bounded import ALPHA, Sampling, bounded_mean
from benchproof.stats.bradley_terry import Fit, Games, fit
from benchproof.stats.cells import Codes, Flags, Floats, divide
from benchproof.stats.grouped import codes, floats
from benchproof.stats.prediction_powered import corrected
from benchproof.stats.sandwich import Scores, shares
from benchproof.swap.battles.judged import MARKDOWN, Judged
from benchproof.swap.battles.labels import unlike_the_rest

# A model that is the longer, or the shorter, in under this share of battles is never seen at equal length.
OVERLAP = 0.05
FEWEST_QUESTIONS = 5  # with a label, for a model's rate to be corrected

NEVER_WINS, NEVER_LOSES = "never wins", "never loses"
EXTRAPOLATED, UNMEASURED = "extrapolation: nearly always the longer, or the shorter", "lengths unknown"
NOT_RANDOM = "the labels do not look like a random sample"


class WinRates(NamedTuple):
    rate: Floats
    low: Floats
    high: Floats
    battles: Codes
    leads: Leads
    strength: Floats | None = None


@dataclass(frozen=True)
class Leaderboard:
    judged: Judged
    models: list[str]
    games: Games
    rows: pl.DataFrame  # of `Judged.verdicts`, one for each game
    methods: dict[str, WinRates]
    controls: list[str]  # what `controlled` controls for
    notes: dict[str, dict[str, Flags]]  # for each method, the models to which each of its notes applies
    error: Scores | None  # `raw` less `labelled`
    unlike: str  # how the labelled pairs differ from the others, if they do
    unread: Floats  # the share of each model's verdicts
    # Where a bias for a position could not be measured: from 1 (always shown first) to -1 (always second).
    placing: Floats


def leaderboard(judged: Judged, order_varies: bool) -> Leaderboard | None:
    """None without a verdict on two named models. A baseline's own rate is 50%, whatever it won."""
    read = judged.between_models & pl.col("score").is_not_null()
    rows = judged.verdicts.filter(read, pl.col("weight") > 0)
    if rows.is_empty():
        return None
    present = np.union1d(rows["a"].unique(), rows["b"].unique())
    a, b = (np.searchsorted(present, rows[name].to_numpy()) for name in "ab")
    games = Games(a, b, floats(rows, "score"), floats(rows, "weight"), codes(rows, "cluster"), len(present))
    gap, first = floats(rows, "length"), floats(rows, "first")

    methods = {"raw": _raw(rows, games), "fitted": fitted(games)}
    if controls := _covariates(rows, order_varies):
        methods["controlled"] = _controlled(games, controls, gap)
    error, unlike = None, unlike_the_rest(judged)
    pairs = judged.pairs.filter(read, pl.col("a").is_in(present), pl.col("b").is_in(present))
    if labelled := _labelled(pairs, present, games.baseline):
        rates, error = labelled
        methods["labelled"] = rates._replace(leads=rates.leads.after(judged.looks))
        error = replace(error, value=methods["raw"].rate - rates.rate)

    won, lost, is_baseline = games.score > 0.5, games.score < 0.5, np.arange(games.models) == games.baseline
    measured = games.mean(np.isfinite(gap), np.isfinite(gap))
    rarer = np.minimum(games.mean(gap >= 0, gap <= 0), games.mean(gap <= 0, gap >= 0))
    usual = {
        NEVER_WINS: games.mean(~lost, ~won) == 0,
        NEVER_LOSES: games.mean(~won, ~lost) == 0,
        "baseline": is_baseline,
    }
    of_length = {
        EXTRAPOLATED: (rarer < OVERLAP * measured) & ~is_baseline & ("length" in controls),
        UNMEASURED: (measured == 0) & ("length" in controls),
    }
    of_labels = {"baseline": is_baseline, NOT_RANDOM: np.full(games.models, bool(unlike))}
    notes = {"raw": usual, "fitted": usual, "controlled": usual | of_length, "labelled": of_labels}
    missing = judged.verdicts.filter(pl.col("score").is_null())
    counts = np.bincount(np.concatenate([missing["a"], missing["b"]]), minlength=len(judged.models))[present]
    unread, placing = counts / (counts + games.played), games.mean(first, -first) * (not order_varies)
    models = [judged.models[code] for code in present]
    return Leaderboard(
        judged, models, games, rows, methods, [*controls], notes, error, unlike, unread, placing
    )


def _raw(rows: pl.DataFrame, games: Games) -> WinRates:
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
    return _of_shares(rates, low, high, played, games.baseline)


def _of_shares(rates: Scores, low: Floats, high: Floats, battles: Codes, baseline: int | None) -> WinRates:
    if baseline is not None:
        rates.value[baseline] = low[baseline] = high[baseline] = 0.5
        rates.covariance[baseline] = rates.covariance[:, baseline] = 0
    # A lead is as unsure as its two rates, whose intervals are wider than their errors where counts are low.
    stretch = np.fmax(divide(np.maximum(rates.value - low, high - rates.value), rates.half_width), 1)
    widened = replace(rates, covariance=rates.covariance * np.outer(stretch, stretch))
    return WinRates(rates.value, low, high, battles, Leads.between(widened))


def fitted(games: Games, covariates: Floats | None = None) -> WinRates:
    return _of_fit(games, fit(games, covariates))


def _controlled(games: Games, controls: dict[str, Floats], gap: Floats) -> WinRates:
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
        rescaled = controls | {"length": (controls["length"] + _squashed(gap, games.a + games.b)) / 2}
        chosen, other = fit(games, np.column_stack([*rescaled.values()])), own_slopes
    odds = chosen.log_odds
    doubt = (other.log_odds.value - odds.value) / Z
    widened = replace(odds, covariance=odds.covariance + np.outer(doubt, doubt))
    return _of_fit(games, Fit(chosen.strength, widened))


def _of_fit(games: Games, found: Fit) -> WinRates:
    strength, odds = found
    rate, low, high = special.expit([odds.value, odds.value - odds.half_width, odds.value + odds.half_width])
    # Even an unbroken run of wins leaves the room that an exact interval would. A baseline has none.
    kept = np.where(np.arange(games.models) == games.baseline, 1, (ALPHA / 2) ** (1 / games.played))
    low, high = np.minimum(low, rate * kept), np.maximum(high, 1 - (1 - rate) * kept)
    return WinRates(rate, low, high, games.played, Leads.between(odds, are_log_odds=True), strength.value)


def _squashed(gap: Floats, group: Codes) -> Floats:
    """From -1 to 1. The root mean square is a group's standard deviation with each pair taken both ways."""
    known = np.nan_to_num(gap)
    scale = np.sqrt(divide(np.bincount(group, known**2), np.bincount(group, np.isfinite(gap)).astype(float)))
    return np.tanh(divide(known, scale[group]))


def _covariates(rows: pl.DataFrame, order_varies: bool) -> dict[str, Floats]:
    """What can be controlled for. Each is zero where the two answers are alike, or where it is not known."""
    found = {
        "position": floats(rows, "first") * order_varies,
        "length": _squashed(floats(rows, "length"), np.zeros(len(rows), int)),
        "style": np.nan_to_num(rows.select(MARKDOWN).to_numpy()).astype(float),
    }
    return {name: values for name, values in found.items() if values.any()}


def _labelled(pairs: pl.DataFrame, present: Codes, baseline: int | None) -> tuple[WinRates, Scores] | None:
    if pairs["label"].is_null().all():
        return None
    score, label = floats(pairs, pl.coalesce("raw", "score")), floats(pairs, "label")
    player = np.searchsorted(present, np.concatenate([pairs["a"], pairs["b"]]))
    score, label = np.concatenate([score, 1 - score]), np.concatenate([label, 1 - label])
    question, weight = np.tile(codes(pairs, "cluster"), 2), np.tile(floats(pairs, "weight"), 2)
    rates, low, high, error = corrected(score, label, question, player, len(present), weight)
    too_few = ~(rates.df + 1 >= FEWEST_QUESTIONS)
    if too_few.all():
        return None
    rates.value[too_few] = low[too_few] = high[too_few] = np.nan
    labelled = np.bincount(player[np.isfinite(label)], minlength=len(present))
    return _of_shares(rates, low, high, labelled, baseline), error


def table(board: Leaderboard) -> Iterator[pl.DataFrame]:
    """The rows of leaderboard.csv: by method, then group, then rank."""
    for method, rates in board.methods.items():
        columns = {
            "judge": board.judged.judge,
            "model": board.models,
            "method": method,
            "battles": rates.battles,
            "win_rate": rates.rate,
            "ci_low": rates.low,
            "ci_high": rates.high,
            "strength": rates.strength,
            "group": board.games.group + 1,
            "note": [
                "; ".join(note for note, applies in board.notes[method].items() if applies[code])
                for code in range(len(board.models))
            ],
        }
        if method == "labelled" and (error := board.error):
            ends = np.clip(
                [error.value, error.value - error.half_width, error.value + error.half_width], -1, 1
            )
            columns |= zip(["error", "error_low", "error_high"], ends, strict=True)
        for members in board.games.groups:
            places = ranks(rates.rate[members], rates.leads.among(members).shown)
            rows = pl.DataFrame(columns)[members].hstack(places).fill_nan(None)
            yield rows.drop_nulls("win_rate").sort("rank", "model")
