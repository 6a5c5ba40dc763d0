"""Win rates corrected by labels, and how far the judge's own are from them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from benchproof.checks.claims import Leads
from benchproof.stats.bounded import Interval
from benchproof.stats.bradley_terry import Games, fit
from benchproof.stats.cells import Codes, Floats
from benchproof.stats.grouped import codes, floats
from benchproof.stats.prediction_powered import Corrected, corrected, corrected_rows
from benchproof.stats.sandwich import Scores
from benchproof.swap.battles.judged import KEY, Judged
from benchproof.swap.battles.labels import among_labelled_models
from benchproof.swap.battles.rates import WinRates, of_fit, of_shares

FEWEST_QUESTIONS = 5  # with a label, for a model's rate to be corrected
NO_VERDICT = pl.col("score").is_null()
PREDICTED = pl.coalesce("raw", "score", 0.5)


class LabelledRates(NamedTuple):
    methods: dict[str, WinRates]
    judged: Corrected  # on the pairs that the judge decided, which alone can show its error
    lost: Floats  # the share of each model's pairs for which neither a verdict nor the labels speak
    skipped: Floats  # and the share that labellers would skip

    @property
    def method(self) -> str:
        """The one whose rates are against a random opponent, or the baseline."""
        return "labelled_fit" if "labelled_fit" in self.methods else "labelled"

    @property
    def rates(self) -> WinRates:
        return self.methods[self.method]


def labelled_rates(present: Codes, games: Games, judged: Judged) -> LabelledRates | None:
    """None unless some model has labels enough. `present` are the models of the judge's `games`."""
    if not (pairs := judged.pairs.filter(judged.between_models))["label"].count():
        return None
    # A forfeit is as sure as a label, and speaks for its own pair alone.
    unjudged = judged.unjudged.filter(judged.between_models).unique(KEY, maintain_order=True)
    pairs = pl.concat([pairs, unjudged.select(*KEY, "cluster", "repeat", label="score")], how="diagonal")
    size, baseline = games.models, games.baseline
    pairs = pairs.filter(pl.col("a").is_in(present), pl.col("b").is_in(present), repeat=0)
    pairs = pairs.with_columns(pl.col("a", "b").replace_strict(present, np.arange(size)))
    pairs = pairs.filter(games.group[pairs["a"].to_numpy()] == games.group[pairs["b"].to_numpy()])
    if (kept := _represented(among_labelled_models(pairs))).is_empty():
        return None
    decided, (shares, low, high, _) = _corrected(kept.filter(~NO_VERDICT), size), _corrected(kept, size)
    if (too_few := ~(decided.shares.df + 1 >= FEWEST_QUESTIONS)).all():
        return None
    too_few &= played(pairs.filter(~NO_VERDICT), size) > 0  # A model that never answered needs no label.
    shares.value[too_few] = low[too_few] = high[too_few] = np.nan
    decided.miss.value[too_few | (np.arange(size) == baseline)] = np.nan
    labels = played(kept.drop_nulls("label"), size)
    methods = {"labelled": of_shares(shares, low, high, labels, baseline)}
    if baseline is None and (rates := _fitted(kept, shares, labels)):
        methods["labelled_fit"] = rates
    names = [judged.models[code] for code in present]
    unknown = np.transpose([*map(judged.rounds.unknown, names, labels)])
    outdated, skipped = unknown * (np.arange(size) != baseline)
    for name, rates in methods.items():
        interval = Interval(rates.rate, rates.low, rates.high)
        _, low, high = interval.allowing_for(outdated, (0, 1)).allowing_for(skipped, (0, 1))
        leads = rates.leads.at_worst(np.nan_to_num(rates.rate), outdated).after(judged.rounds.looks)
        methods[name] = rates._replace(low=low, high=high, leads=leads)
    lost = played(pairs.filter(NO_VERDICT), size) - played(kept.filter(NO_VERDICT), size)
    return LabelledRates(methods, decided, lost / np.maximum(played(pairs, size), 1), skipped)


def _represented(pairs: pl.DataFrame) -> pl.DataFrame:
    """A label on a pair with no verdict speaks for that pair alone, since such labels are seldom a sample."""
    share = pl.col("weight") / pl.col("weight").filter(~NO_VERDICT).sum()
    weight = pl.when(NO_VERDICT).then(1).otherwise(share * (~NO_VERDICT).sum())
    return pairs.filter(~NO_VERDICT | pl.col("label").is_not_null()).with_columns(weight=weight)


def played(pairs: pl.DataFrame, size: int) -> Codes:
    """How many of the rows each model is in."""
    return np.bincount(np.concatenate([pairs["a"], pairs["b"]]), minlength=size)


def _corrected(pairs: pl.DataFrame, size: int) -> Corrected:
    score, label = floats(pairs, PREDICTED), floats(pairs, "label")
    score, label = np.concatenate([score, 1 - score]), np.concatenate([label, 1 - label])
    question, weight = np.tile(codes(pairs, "cluster"), 2), np.tile(floats(pairs, "weight"), 2)
    return corrected(score, label, question, np.concatenate([pairs["a"], pairs["b"]]), size, weight)


def _fitted(pairs: pl.DataFrame, shares: Scores, labels: Codes) -> WinRates | None:
    """A share of wins flatters a model that met weak opponents. None where all met about equally often."""
    seen = np.union1d(pairs["a"], pairs["b"])
    a, b = (np.searchsorted(seen, pairs[name].to_numpy()) for name in "ab")
    score, weight = corrected_rows(floats(pairs, PREDICTED), floats(pairs, "label"), floats(pairs, "weight"))
    games = Games(a, b, score, weight, codes(pairs, "cluster"), len(seen))
    if games.is_even():
        return None
    found = fit(games)
    odds = replace(found.log_odds, df=shares.df[seen])
    rate, low, high, _, leads, _ = of_fit(found._replace(log_odds=odds), labels[seen], games.baseline)
    # A last row and column of NaN stand for the models with too few labels.
    at = np.where(np.isfinite(shares.value), np.searchsorted(seen, np.arange(len(labels))), -1)
    rate, low, high = np.pad([rate, low, high], [(0, 0), (0, 1)], constant_values=np.nan)[:, at]
    met = np.where(games.group[:, None] == games.group, leads, np.nan)
    leads = Leads(*np.pad(met, [(0, 0), (0, 1), (0, 1)], constant_values=np.nan)).among(at)
    return WinRates(rate, low, high, labels, leads)
