"""One judge's ranking of the models, by each method that its battles allow."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import special

from benchproof.stats.bradley_terry import Games, fit
from benchproof.stats.cells import Codes, Flags, Floats
from benchproof.stats.prediction_powered import corrected
from benchproof.stats.ranks import Ranks, ranks
from benchproof.stats.sandwich import Scores, shares
from benchproof.swap.battles.bouts import MARKDOWN, Bouts, codes, floats

# A model that is the longer, or the shorter, in under this share of battles is never seen at equal length.
OVERLAP = 0.05
FEWEST_QUESTIONS = 5  # with a label, for a model's rate to be corrected


@dataclass(frozen=True)
class Ranking:
    rate: Floats
    low: Floats
    high: Floats
    battles: Codes
    ranks: Ranks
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

    @property
    def fairest(self) -> str:
        return "controlled" if self.held else "fitted"


def leaderboard(bouts: Bouts, order_varies: bool, baseline_is_even: bool) -> Leaderboard | None:
    """None without a verdict on two named models. Some tools give their baseline 50%, whatever it won."""
    read = bouts.between_models & pl.col("score").is_not_null()
    rows = bouts.verdicts.filter(read, pl.col("weight") > 0)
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

    even = baseline if baseline_is_even else None
    methods = {"raw": _raw(rows, games, group, even), "fitted": _fitted(games, None, group, played)}
    held = _covariates(rows, order_varies)
    if held:
        methods["controlled"] = _fitted(games, np.column_stack(list(held.values())), group, played)
    miss = None
    pairs = bouts.pairs.filter(read, pl.col("a").is_in(present), pl.col("b").is_in(present))
    if labelled := _labelled(pairs, present, group, even):
        methods["labelled"], miss = labelled
        miss = Scores(methods["raw"].rate - methods["labelled"].rate, miss.covariance, miss.df)
    gap = floats(rows, "length")
    measured = share_of_games(np.isfinite(gap), np.isfinite(gap))
    rarer = np.minimum(share_of_games(gap >= 0, gap <= 0), share_of_games(gap <= 0, gap >= 0))
    won, lost = games.score > 0.5, games.score < 0.5
    return Leaderboard(
        bouts.judge,
        [bouts.models[code] for code in present],
        group,
        baseline,
        methods,
        list(held),
        {"wins": share_of_games(~lost, ~won) == 0, "loses": share_of_games(~won, ~lost) == 0},
        (rarer < OVERLAP * measured) & (np.arange(size) != baseline) & ("length" in held),
        (measured == 0) & ("length" in held),
        miss,
    )


def _raw(rows: pl.DataFrame, games: Games, group: Codes, even: int | None) -> Ranking:
    score, weight = floats(rows, "raw"), np.tile(floats(rows, "raw_weight"), 2)
    score = np.concatenate([score, 1 - score])
    counts = np.isfinite(score) & (weight > 0)
    player, question = np.concatenate([games.a, games.b])[counts], np.tile(games.question, 2)[counts]
    rates, low, high = shares(score[counts], question, player, games.models, weight[counts])
    return _of_shares(rates, low, high, np.bincount(player, minlength=games.models), group, even)


def _of_shares(
    rates: Scores, low: Floats, high: Floats, battles: Codes, group: Codes, even: int | None
) -> Ranking:
    if even is not None:
        rates.value[even] = low[even] = high[even] = 0.5
        rates.covariance[even] = rates.covariance[:, even] = 0
    return Ranking(rates.value, low, high, battles, ranks(rates, group))


def _fitted(games: Games, covariates: Floats | None, group: Codes, played: Codes) -> Ranking:
    strength, odds = fit(games, covariates)
    rate, low, high = special.expit([odds.value, odds.value - odds.reach, odds.value + odds.reach])
    return Ranking(rate, low, high, played, ranks(strength, group), strength.value)


def _covariates(rows: pl.DataFrame, order_varies: bool) -> dict[str, Floats]:
    """What can be held level. Each is zero where the two answers are alike, or where it is not known."""
    gap = floats(rows, "length")
    known = gap[np.isfinite(gap)]
    # The root mean square is the gap's standard deviation with each pair taken both ways round.
    scale = np.sqrt(np.mean(known**2)) if known.any() else 1
    found = {
        "position": floats(rows, "first") * order_varies,
        "length": np.tanh(np.nan_to_num(gap) / scale),
        "style": np.nan_to_num(rows.select(MARKDOWN).to_numpy()).astype(float),
    }
    return {name: values for name, values in found.items() if values.any()}


def _labelled(
    pairs: pl.DataFrame, present: Codes, group: Codes, even: int | None
) -> tuple[Ranking, Scores] | None:
    if pairs["label"].is_null().all():
        return None
    score, label = floats(pairs, pl.coalesce("raw", "score")), floats(pairs, "label")
    player = np.searchsorted(present, np.concatenate([pairs["a"], pairs["b"]]))
    label = np.concatenate([label, 1 - label])
    question = np.tile(codes(pairs, "cluster"), 2)
    rates, low, high, miss = corrected(
        np.concatenate([score, 1 - score]), label, question, player, len(present)
    )
    too_few = ~(rates.df + 1 >= FEWEST_QUESTIONS)
    if too_few.all():
        return None
    rates.value[too_few] = low[too_few] = high[too_few] = np.nan
    labelled = np.bincount(player[np.isfinite(label)], minlength=len(present))
    return _of_shares(rates, low, high, labelled, group, even), miss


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
            "rank": ranking.ranks.rank,
            "rank_low": ranking.ranks.low,
            "rank_high": ranking.ranks.high,
            "group": board.group + 1,
            "note": [
                "; ".join(text for text, flags in remarks.items() if flags[code])
                for code in range(len(board.models))
            ],
        }
        parts.append(pl.DataFrame(rows).fill_nan(None).drop_nulls("win_rate").sort("group", "rank", "model"))
    return pl.concat(parts)
