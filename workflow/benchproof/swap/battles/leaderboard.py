"""One judge's ranking of the models, by each method that its battles allow."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import special

from benchproof.checks.claims import Leads, ranks
from benchproof.checks.decide import Z
from benchproof.files.tables import table_of
from benchproof.stats.bounded import ALPHA, Sampling, bounded_mean
from benchproof.stats.bradley_terry import Fit, Games, fit
from benchproof.stats.cells import Codes, Flags, Floats, divide
from benchproof.stats.prediction_powered import corrected
from benchproof.stats.sandwich import Scores, shares
from benchproof.swap.battles.judged import MARKDOWN, Judged, codes, floats

# A model that is the longer, or the shorter, in under this share of battles is never seen at equal length.
OVERLAP = 0.05
FEWEST_QUESTIONS = 5  # with a label, for a model's rate to be corrected


@dataclass(frozen=True)
class Ranking:
    rate: Floats
    low: Floats
    high: Floats
    battles: Codes
    leads: Leads
    strength: Floats | None = None


@dataclass(frozen=True)
class Leaderboard:
    judge: str
    models: list[str]
    group: Codes
    baseline: int | None
    methods: dict[str, Ranking]
    held: list[str]  # what `controlled` holds level
    never: dict[str, Flags]  # by what the model never does: wins, loses
    extrapolated: Flags
    unmeasured: Flags  # without the lengths that the others have
    miss: Scores | None  # `raw` less `labelled`
    games: Games
    rows: pl.DataFrame  # of `Judged.verdicts`, one for each game
    unread: Floats  # the share of each model's verdicts
    # Where a bias for a position could not be measured: from 1 (always shown first) to -1 (always second).
    placing: Floats

    @property
    def groups(self) -> list[Codes]:
        return [np.flatnonzero(self.group == code) for code in range(self.group.max() + 1)]


def leaderboard(judged: Judged, order_varies: bool) -> Leaderboard | None:
    """None without a verdict on two named models. A baseline's own rate is 50%, whatever it won."""
    read = judged.between_models & pl.col("score").is_not_null()
    rows = judged.verdicts.filter(read, pl.col("weight") > 0)
    if rows.is_empty():
        return None
    present = np.union1d(rows["a"].unique(), rows["b"].unique())
    size = len(present)
    a, b = (np.searchsorted(present, rows[name].to_numpy()) for name in "ab")
    games = Games(a, b, floats(rows, "score"), floats(rows, "weight"), codes(rows, "cluster"), size)
    group, baseline, player = games.groups(), games.baseline, np.concatenate([a, b])
    played = np.bincount(player)

    def share_of_games(of_a: Flags, of_b: Flags) -> Floats:
        return np.bincount(player, np.concatenate([of_a, of_b])) / played

    methods = {"raw": _raw(rows, games), "fitted": fitted(games)}
    if held := _covariates(rows, order_varies):
        methods["controlled"] = _controlled(games, held, floats(rows, "length"))
    miss = None
    pairs = judged.pairs.filter(read, pl.col("a").is_in(present), pl.col("b").is_in(present))
    if labelled := _labelled(pairs, present, baseline):
        ranking, miss = labelled
        methods["labelled"] = replace(ranking, leads=ranking.leads.after(judged.looks))
        miss = Scores(methods["raw"].rate - methods["labelled"].rate, miss.covariance, miss.df)
    gap = floats(rows, "length")
    measured = share_of_games(np.isfinite(gap), np.isfinite(gap))
    rarer = np.minimum(share_of_games(gap >= 0, gap <= 0), share_of_games(gap <= 0, gap >= 0))
    first = floats(rows, "first")
    won, lost = games.score > 0.5, games.score < 0.5
    return Leaderboard(
        judged.judge,
        [judged.models[code] for code in present],
        group,
        baseline,
        methods,
        list(held),
        {"wins": share_of_games(~lost, ~won) == 0, "loses": share_of_games(~won, ~lost) == 0},
        (rarer < OVERLAP * measured) & (np.arange(size) != baseline) & ("length" in held),
        (measured == 0) & ("length" in held),
        miss,
        games,
        rows,
        _unread(judged, present, played),
        np.bincount(player, np.concatenate([first, -first])) / played * (not order_varies),
    )


def _unread(judged: Judged, present: Codes, played: Codes) -> Floats:
    lost = judged.verdicts.filter(pl.col("score").is_null())
    counts = np.bincount(np.concatenate([lost["a"], lost["b"]]), minlength=len(judged.models))[present]
    return np.asarray(counts / (counts + played))


def _raw(rows: pl.DataFrame, games: Games) -> Ranking:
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
    return _of_shares(
        shares(score, question, player, games.models, weight), low, high, played, games.baseline
    )


def _of_shares(rates: Scores, low: Floats, high: Floats, battles: Codes, baseline: int | None) -> Ranking:
    if baseline is not None:
        rates.value[baseline] = low[baseline] = high[baseline] = 0.5
        rates.covariance[baseline] = rates.covariance[:, baseline] = 0
    # A lead is as unsure as its two rates, whose intervals are wider than their errors where counts are low.
    stretch = np.fmax(divide(np.maximum(rates.value - low, high - rates.value), rates.half_width), 1)
    widened = replace(rates, covariance=rates.covariance * np.outer(stretch, stretch))
    return Ranking(rates.value, low, high, battles, Leads.between(widened))


def fitted(games: Games, covariates: Floats | None = None) -> Ranking:
    return _of_fit(games, fit(games, covariates))


def _controlled(games: Games, held: dict[str, Floats], gap: Floats) -> Ranking:
    """The effect of length has two likely forms. One gives the rates, and the intervals reach to the other.

    In one, each model has a slope of its own. In the other they share one, and a gap from the baseline is
    measured half against the model's own usual gap, as in AlpacaEval (Dubois et al., 2024).
    """
    covariates = np.column_stack(list(held.values()))
    if "length" not in held:
        return fitted(games, covariates)
    forms = [fit(games, covariates, held["length"])]
    if games.baseline is None:
        forms.append(fit(games, covariates))
    else:
        rescaled = held | {"length": (held["length"] + _squashed(gap, games.a + games.b)) / 2}
        forms.insert(0, fit(games, np.column_stack(list(rescaled.values()))))
    odds, other = (form.log_odds for form in forms)
    doubt = (other.value - odds.value) / Z
    return _of_fit(
        games, Fit(forms[0].strength, replace(odds, covariance=odds.covariance + np.outer(doubt, doubt)))
    )


def _of_fit(games: Games, found: Fit) -> Ranking:
    strength, odds = found
    rate, low, high = special.expit([odds.value, odds.value - odds.half_width, odds.value + odds.half_width])
    played = np.bincount(np.concatenate([games.a, games.b]))
    # Even an unbroken run of wins leaves the room that an exact interval would. A baseline has none.
    kept = np.where(np.arange(games.models) == games.baseline, 1, (ALPHA / 2) ** (1 / played))
    low, high = np.minimum(low, rate * kept), np.maximum(high, 1 - (1 - rate) * kept)
    return Ranking(rate, low, high, played, Leads.between(odds, are_log_odds=True), strength.value)


def _squashed(gap: Floats, group: Codes) -> Floats:
    """From -1 to 1. The root mean square is a group's standard deviation with each pair taken both ways."""
    known = np.nan_to_num(gap)
    scale = np.sqrt(divide(np.bincount(group, known**2), np.bincount(group, np.isfinite(gap)).astype(float)))
    return np.tanh(divide(known, scale[group]))


def _covariates(rows: pl.DataFrame, order_varies: bool) -> dict[str, Floats]:
    """What can be held level. Each is zero where the two answers are alike, or where it is not known."""
    found = {
        "position": floats(rows, "first") * order_varies,
        "length": _squashed(floats(rows, "length"), np.zeros(len(rows), int)),
        "style": np.nan_to_num(rows.select(MARKDOWN).to_numpy()).astype(float),
    }
    return {name: values for name, values in found.items() if values.any()}


def _labelled(pairs: pl.DataFrame, present: Codes, baseline: int | None) -> tuple[Ranking, Scores] | None:
    if pairs["label"].is_null().all():
        return None
    score, label = floats(pairs, pl.coalesce("raw", "score")), floats(pairs, "label")
    player = np.searchsorted(present, np.concatenate([pairs["a"], pairs["b"]]))
    label = np.concatenate([label, 1 - label])
    question = np.tile(codes(pairs, "cluster"), 2)
    rates, low, high, miss = corrected(
        np.concatenate([score, 1 - score]),
        label,
        question,
        player,
        len(present),
        np.tile(floats(pairs, "weight"), 2),
    )
    too_few = ~(rates.df + 1 >= FEWEST_QUESTIONS)
    if too_few.all():
        return None
    rates.value[too_few] = low[too_few] = high[too_few] = np.nan
    labelled = np.bincount(player[np.isfinite(label)], minlength=len(present))
    return _of_shares(rates, low, high, labelled, baseline), miss


def table(board: Leaderboard, doubted_sample: bool) -> pl.DataFrame:
    """The rows of leaderboard.csv: by method, then group, then rank."""
    parts = []
    for method, ranking in board.methods.items():
        remarks = {f"never {verb}": flags for verb, flags in board.never.items() if method != "labelled"}
        remarks["baseline"] = np.arange(len(board.models)) == board.baseline
        if method == "controlled":
            remarks["extrapolation: nearly always the longer, or the shorter"] = board.extrapolated
            remarks["lengths unknown"] = board.unmeasured
        if method == "labelled":
            remarks["the labels do not look like a random sample"] = np.full(
                len(board.models), doubted_sample
            )
        rows = {
            "judge": board.judge,
            "model": board.models,
            "method": method,
            "battles": ranking.battles,
            "win_rate": ranking.rate,
            "ci_low": ranking.low,
            "ci_high": ranking.high,
            "strength": np.full(len(board.models), np.nan) if ranking.strength is None else ranking.strength,
            **_errors(board, method),
            "group": board.group + 1,
            "note": [
                "; ".join(text for text, flags in remarks.items() if flags[code])
                for code in range(len(board.models))
            ],
        }
        for members in board.groups:
            places = ranks(ranking.rate[members], ranking.leads.among(members).shown)
            parts.append(
                pl.DataFrame(rows)[members]
                .hstack(places)
                .fill_nan(None)
                .drop_nulls("win_rate")
                .sort("rank", "model")
            )
    return pl.concat(parts).select(table_of("swap/leaderboard").columns)


def _errors(board: Leaderboard, method: str) -> dict[str, Floats]:
    errors = np.full((3, len(board.models)), np.nan)
    if method == "labelled" and (miss := board.miss):
        errors = np.clip([miss.value, miss.value - miss.half_width, miss.value + miss.half_width], -1, 1)
    return dict(zip(["error", "error_low", "error_high"], errors, strict=True))
