"""One judge's ranking of the models, by each method that its battles allow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from benchproof.checks.claims import Standing, ranks
from benchproof.stats.bradley_terry import Games
from benchproof.stats.cells import Flags, Floats
from benchproof.stats.grouped import codes, floats
from benchproof.swap.battles.judged import MARKDOWN, UNJUDGED, Judged
from benchproof.swap.battles.labelled_rates import LabelledRates, labelled_rates, played
from benchproof.swap.battles.rates import WinRates, controlled, fitted, raw, squashed

# A model that is the longer, or the shorter, in under this share of battles is never seen at equal length.
OVERLAP = 0.05
ENOUGH_LENGTHS = 50

NEVER_WINS, NEVER_LOSES = "never wins", "never loses"
EXTRAPOLATED, UNMEASURED = "extrapolation: nearly always the longer, or the shorter", "lengths unknown"
NOT_RANDOM = "the labels do not look like a random sample"


@dataclass(frozen=True)
class Leaderboard:
    judged: Judged
    models: list[str]
    games: Games
    rows: pl.DataFrame  # of `Judged.verdicts`, one for each game
    methods: dict[str, WinRates]
    controls: list[str]  # what `controlled` controls for
    notes: dict[str, dict[str, Flags]]  # for each method, the models to which each of its notes applies
    labelled: LabelledRates | None
    unlike: str  # how the labelled pairs differ from the others, if they do
    unread: Floats  # the share of each model's verdicts
    # Where a bias for a position could not be measured: from 1 (always shown first) to -1 (always second).
    placing: Floats

    def method_of(self, standing: Standing) -> str:
        """The one that this standing rests on."""
        return self.labelled.method if self.labelled and standing.before else "fitted"


def leaderboard(judged: Judged, order_varies: bool, unlike: str) -> Leaderboard | None:
    """None without a verdict on two named models. A baseline's own rate is 50%, whatever it won."""
    verdicts = judged.verdicts.drop("pair")
    verdicts = pl.concat([verdicts, judged.unjudged.select(verdicts.columns)])
    rows = verdicts.filter(judged.between_models, pl.col("score").is_not_null(), pl.col("weight") > 0)
    if rows[UNJUDGED].all():
        return None
    present = np.union1d(rows["a"].unique(), rows["b"].unique())
    a, b = (np.searchsorted(present, rows[name].to_numpy()) for name in "ab")
    games = Games(a, b, floats(rows, "score"), floats(rows, "weight"), codes(rows, "cluster"), len(present))
    gap, first = floats(rows, "length"), floats(rows, "first")

    methods = {"raw": raw(rows, games), "fitted": fitted(games)}
    # Unknown lengths count as equal, which would dilute the control where enough others are known.
    has_few = pl.count("length").over("a", "b") < ENOUGH_LENGTHS
    kept = floats(rows, pl.any_horizontal("has_text", UNJUDGED, has_few)) > 0
    with_lengths, their_games = (rows, games) if kept.all() else (rows.filter(kept), games.only(kept))
    if controls := _covariates(with_lengths, order_varies):
        methods["controlled"] = controlled(their_games, controls, floats(with_lengths, "length"))
    labelled = labelled_rates(present, games, judged)
    methods |= labelled.methods if labelled else {}

    won, lost, is_baseline = games.score > 0.5, games.score < 0.5, np.arange(games.models) == games.baseline
    measured = games.mean(np.isfinite(gap), np.isfinite(gap))
    rarer = np.minimum(games.mean(gap >= 0, gap <= 0), games.mean(gap <= 0, gap >= 0))
    is_fit = games.models > 2 or bool(controls)
    usual = {
        NEVER_WINS: (games.mean(~lost, ~won) == 0) & is_fit,
        NEVER_LOSES: (games.mean(~won, ~lost) == 0) & is_fit,
        "baseline": is_baseline,
    }
    of_length = {
        EXTRAPOLATED: (rarer < OVERLAP * measured) & ~is_baseline & ("length" in controls),
        UNMEASURED: (measured == 0) & ("length" in controls),
    }
    of_labels = {"baseline": is_baseline, NOT_RANDOM: np.full(games.models, bool(unlike))}
    notes = {"raw": usual, "fitted": usual, "controlled": usual | of_length, "labelled": of_labels}
    notes["labelled_fit"] = of_labels
    missing = verdicts.filter(pl.col("score").is_null())
    counts = played(missing, len(judged.models))[present]
    unread, placing = counts / (counts + games.played), games.mean(first, -first) * (not order_varies)
    models = [judged.models[code] for code in present]
    return Leaderboard(
        judged, models, games, rows, methods, [*controls], notes, labelled, unlike, unread, placing
    )


def _covariates(rows: pl.DataFrame, order_varies: bool) -> dict[str, Floats]:
    """What can be controlled for. Each is zero where the two answers are alike, or where it is not known."""
    found = {
        "position": floats(rows, "first") * order_varies,
        "length": squashed(floats(rows, "length"), np.zeros(len(rows), int)),
        "style": np.nan_to_num(rows.select(MARKDOWN).to_numpy()).astype(float),
    }
    return {name: values for name, values in found.items() if values.any()}


def table(board: Leaderboard, standings: Sequence[Standing]) -> Iterator[pl.DataFrame]:
    """The rows of leaderboard.csv. The method that each group's standing rests on has its ranks."""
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
        if method == "labelled" and board.labelled:
            error = board.labelled.judged.miss
            ends = np.clip(
                [error.value, error.value - error.half_width, error.value + error.half_width], -1, 1
            )
            columns |= zip(["error", "error_low", "error_high"], ends, strict=True)
        for members, standing in zip(board.games.groups, standings, strict=True):
            ahead = (
                standing.holds if method == board.method_of(standing) else rates.leads.among(members).shown
            )
            places = ranks(rates.rate[members], ahead)
            rows = pl.DataFrame(columns)[members].hstack(places).fill_nan(None)
            yield rows.drop_nulls("win_rate").sort("rank", "model")
