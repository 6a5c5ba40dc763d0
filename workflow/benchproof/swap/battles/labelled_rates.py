"""Win rates corrected by labels, and how far the judge's own are from them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from benchproof.checks.claims import Leads
from benchproof.stats.bradley_terry import Games, fit
from benchproof.stats.cells import Codes, Floats
from benchproof.stats.grouped import codes, floats
from benchproof.stats.prediction_powered import Corrected, corrected, corrected_rows
from benchproof.stats.sandwich import Scores
from benchproof.swap.battles.labels import among_labelled_models
from benchproof.swap.battles.rates import WinRates, of_fit, of_shares

FEWEST_QUESTIONS = 5  # with a label, for a model's rate to be corrected
UNREAD = pl.col("score").is_null()
PREDICTED = pl.coalesce("raw", "score", 0.5)


class Labelled(NamedTuple):
    methods: dict[str, WinRates]
    judged: Corrected  # on the pairs that the judge decided, which alone can show its error
    lost: Floats  # the share of each model's pairs for which neither a verdict nor the labels speak

    @property
    def rates(self) -> WinRates:
        """Against a random opponent, or the baseline."""
        return self.methods.get("labelled_fit", self.methods["labelled"])


def labelled_rates(pairs: pl.DataFrame, present: Codes, baseline: int | None, looks: int) -> Labelled | None:
    """None unless some model has labels enough."""
    size = len(present)
    pairs = pairs.filter(pl.col("a").is_in(present), pl.col("b").is_in(present))
    pairs = pairs.with_columns(pl.col("a", "b").replace_strict(present, np.arange(size)))
    if (kept := _represented(among_labelled_models(pairs))).is_empty():
        return None
    found = _corrected(kept, size)
    if np.isnan(found.low).all():
        return None
    labels = _played(kept.drop_nulls("label"), size)
    methods = {"labelled": of_shares(found.shares, found.low, found.high, labels, baseline)}
    if baseline is None and (rates := _fitted(kept, found.shares, labels)):
        methods["labelled_fit"] = rates
    unread = _played(pairs.filter(UNREAD), size) - _played(kept.filter(UNREAD), size)
    return Labelled(
        {name: rates._replace(leads=rates.leads.after(looks)) for name, rates in methods.items()},
        _corrected(kept.filter(~UNREAD), size),
        unread / _played(pairs, size),
    )


def _represented(pairs: pl.DataFrame) -> pl.DataFrame:
    """Pairs with no verdict count if they have labels, with a weight of their own: they may have more."""
    labels, count = pl.col("label").count().over(UNREAD), pl.len().over(UNREAD)
    weight = pl.col("weight") / pl.sum("weight").over(UNREAD) * count
    return pairs.filter(~UNREAD | (labels >= count.clip(None, FEWEST_QUESTIONS))).with_columns(weight)


def _played(pairs: pl.DataFrame, size: int) -> Codes:
    return np.bincount(np.concatenate([pairs["a"], pairs["b"]]), minlength=size)


def _corrected(pairs: pl.DataFrame, size: int) -> Corrected:
    score, label = floats(pairs, PREDICTED), floats(pairs, "label")
    score, label = np.concatenate([score, 1 - score]), np.concatenate([label, 1 - label])
    question, weight = np.tile(codes(pairs, "cluster"), 2), np.tile(floats(pairs, "weight"), 2)
    found = corrected(score, label, question, np.concatenate([pairs["a"], pairs["b"]]), size, weight)
    too_few = ~(found.shares.df + 1 >= FEWEST_QUESTIONS)
    for values in (found.shares.value, found.low, found.high, found.miss.value):
        values[too_few] = np.nan
    return found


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
