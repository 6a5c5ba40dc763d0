"""Which leads hold: the claim that one model is ahead of another, put to every justified reading."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import special

from benchproof.checks.decide import growth, rounded_up, stretch
from benchproof.core.grouping import by_key
from benchproof.core.results import Place, Ranking
from benchproof.core.wording import listed, some
from benchproof.files.tables import table_of
from benchproof.stats.bounded import ALPHA, Interval, Sampling, paired_mean
from benchproof.stats.cells import Codes, Flags, Floats
from benchproof.stats.holm import holm
from benchproof.stats.sandwich import Scores
from benchproof.stats.student import critical, two_sided_p

MOST_MORE = 100_000  # items. A lead that takes more is too small to matter.
CELLS_AT_ONCE = 2_000_000  # of pairs by items
HOLDS, LUCK, BY_LABELS = "holds", "luck", "the labels"
MAY_BE_LUCK = "could be luck"
OTHER_JUDGES, SKIPS = "different judges", "the skipped labels counted either way"
NOTHING_SHARED, ONLY_SHARED = "no item that both have a score on", "only the items that both have"


class Leads(NamedTuple):
    """How far the row's model is better than the column's. NaN where they cannot be compared."""

    value: Floats
    low: Floats  # The upper end is the column's lower one, turned round.
    p: Floats  # two-sided

    @classmethod
    def between(cls, scores: Scores, are_log_odds: bool = False) -> "Leads":
        """From estimates with their covariance. Log-odds are tested as they are, and given as rates."""
        lead = np.round(scores.value[:, None] - scores.value, 9)
        variance = scores.error[:, None] ** 2 + scores.error**2 - 2 * scores.covariance
        error, df = np.sqrt(np.maximum(variance, 1e-18)), np.minimum(scores.df[:, None], scores.df)
        low, p = lead - critical(ALPHA, df) * error, two_sided_p(lead / error, df)
        if not are_log_odds:
            return cls(lead, np.clip(low, -1, 1), p)
        middle = (scores.value[:, None] + scores.value) / 2
        lead, low = (
            special.expit(middle + each / 2) - special.expit(middle - each / 2) for each in (lead, low)
        )
        return cls(lead, low, p)

    def after(self, looks: int) -> "Leads":
        """With a p-value that allows for so many looks."""
        return self._replace(p=np.minimum(self.p * looks, 1))

    def among(self, codes: Codes) -> "Leads":
        return Leads(*(each[np.ix_(codes, codes)] for each in self))

    def overruled(self, rival: "Leads", shown: Flags) -> "Leads":
        """With a rival reading's figures for the pairs on which it has shown a lead, either way."""
        return Leads(*np.where(shown | shown.T, rival, self))

    def or_moved(self, raw: "Leads", error: Floats) -> "Leads":
        """Where a model has no labels, the `raw` lead, less any `error` shown in the other's score."""
        return self._replace(low=np.where(np.isnan(self.low), raw.low - error[:, None] + error, self.low))

    def at_worst(self, rate: Floats, lost: Floats, span: float = 1) -> "Leads":
        """Had the row's model failed on its share that was `lost`, and the column's passed on its own."""
        return self._replace(low=self.low - (rate * lost)[:, None] - (span - rate) * lost)

    @property
    def p_adjusted(self) -> Floats:
        """Holm's, over all pairs, so that every rank holds at once."""
        pairs = np.triu_indices(len(self.p), 1)
        adjusted = np.full_like(self.p, np.nan)
        adjusted[pairs] = adjusted.T[pairs] = holm(self.p[pairs])
        return adjusted

    @property
    def shown(self) -> Flags:
        return (self.low > 0) & (self.p_adjusted <= ALPHA)


def leads_on_items(scores: Floats, span: float, design: Sampling) -> Leads:
    """Each two rows of a matrix of scores, on the columns that both have."""
    a, b = np.triu_indices(len(scores), 1)
    (value, low, high), p = paired_leads(scores, scores, a, b, span, design)
    leads = Leads(*np.full((3, len(scores), len(scores)), np.nan))
    leads.value[a, b], leads.value[b, a] = value, -value
    leads.low[a, b], leads.low[b, a] = low, -high
    leads.p[a, b] = leads.p[b, a] = p
    return leads


def paired_leads(
    first: Floats, second: Floats, a: Codes, b: Codes, span: float, design: Sampling
) -> tuple[Interval, Floats]:
    """The rows `a` of one matrix less the rows `b` of another, a few pairs at a time."""
    step = max(CELLS_AT_ONCE // max(first.shape[1], 1), 1)
    parts = [np.empty((4, 0))]
    for start in range(0, len(a), step):
        pairs = slice(start, start + step)
        interval, p = paired_mean(first[a[pairs]] - second[b[pairs]], span, design)
        parts.append(np.array([*interval, p]))
    value, low, high, p = np.hstack(parts)
    return Interval(value, low, high), p


def ranks(merit: Floats, ahead: Flags) -> pl.DataFrame:
    """Each model's rank, and the range of ranks that these leads leave it. Null where it has no merit."""
    known = np.isfinite(merit)
    low, high = 1 + ahead.sum(0), known.sum() - ahead.sum(1)
    # On different items, a model with the higher score may be shown to be the worse.
    rank = np.clip(1 + (np.round(merit - merit[:, None], 9) > 0).sum(1), low, np.maximum(low, high))
    columns = {"rank": rank, "rank_low": low, "rank_high": high, "could_be_first": ~ahead.any(0)}
    return pl.DataFrame(columns | {"tier": _tiers(ahead)}).select(pl.when(pl.Series(known)).then(pl.all()))


def _tiers(ahead: Flags) -> Codes:
    """The first tier could be first. The second could be first without them, and so on."""
    tier, left = np.zeros(len(ahead), int), np.ones(len(ahead), bool)
    while left.any():
        tier += left
        beaten = left & ahead[left].any(0)
        left = beaten & (beaten != left).any()  # On different items, leads may run in a circle.
    return tier


def in_words(fate: str, under: str | None, difference: float | None, p_adjusted: float | None) -> str:
    """What became of a lead."""
    if under == LUCK:
        # A steady lead passes the test, while its interval still allows for items unlike those seen.
        is_steady = (difference or 0) > 0 and p_adjusted is not None and p_adjusted <= ALPHA
        return "rests on too few items to be sure" if is_steady else MAY_BE_LUCK
    if under == BY_LABELS and fate != "reversed" and (difference or 0) > 0:
        return f"{MAY_BE_LUCK} once the labels correct it"
    if under == OTHER_JUDGES:
        return "may come from their having different judges"
    if under == NOTHING_SHARED:
        return "cannot be tested without shared items"
    if under == ONLY_SHARED and fate != "reversed" and difference is not None and difference <= 0:
        return "comes only from items on which one of them has no score"
    phrases = {ONLY_SHARED: "on the items that both have", BY_LABELS: "according to the labels"}
    undone = "is reversed" if fate == "reversed" else "does not hold"
    return f"{undone} {phrases.get(under, f'with {under}')}" if under else HOLDS


@dataclass(frozen=True)
class Standing:
    """One task's models, in the light of all the readings."""

    task: str
    models: Sequence[str]
    merit: Floats  # The higher the better. NaN for a model with no score.
    reported: Floats  # the same as the tool or the judge has it, which is the order that is claimed
    shared: Codes  # how many items each two models have
    leads: Leads
    readings: Mapping[str, Leads]  # by words that follow "with"
    basis: str = ONLY_SHARED  # the same for `leads`
    before: Leads | None = None  # Where `leads` follow labels, those that the scores alone give.

    @cached_property
    def holds(self) -> Flags:
        """A lead must hold under every reading, so none of them needs adjusting for their number."""
        stays = [each.low > 0 for each in self.readings.values()]
        return np.asarray(np.all([self.leads.shown, *stays], axis=0))

    @cached_property
    def _p_adjusted(self) -> Floats:
        return self.leads.p_adjusted

    @cached_property
    def under(self) -> np.ndarray:
        """The first reading that reverses the row's lead or, if none does, under which it does not hold."""
        doubts = [(name, each.shown.T) for name, each in [(self.basis, self.leads), *self.readings.items()]]
        doubts += [(self.basis, self.before.shown & ~self.leads.shown)] if self.before else []
        is_gone = (np.round(self.merit[:, None] - self.merit, 9) > 0) & (self.leads.value <= 0)
        doubts += [(NOTHING_SHARED, self.shared == 0), (self.basis, is_gone), (LUCK, ~self.leads.shown)]
        doubts += [(name, ~(reading.low > 0)) for name, reading in self.readings.items()]
        names, applies = zip(*doubts, (None, self.holds), strict=True)
        return np.asarray(np.array(names, dtype=object)[np.argmax(applies, axis=0)])

    @cached_property
    def fate(self) -> np.ndarray:
        is_reversed = np.any([each.shown.T for each in (self.leads, *self.readings.values())], axis=0)
        return np.select([is_reversed, self.holds], ["reversed", "holds"], "not_shown")

    @cached_property
    def order(self) -> list[int]:
        """The models that have a score, the best first."""
        return [code for code in np.argsort(-self.merit, kind="stable") if np.isfinite(self.merit[code])]

    def ranks(self) -> pl.DataFrame:
        return ranks(self.merit, self.holds)

    @cached_property
    def claims(self) -> pl.DataFrame:
        ranked = np.flatnonzero(np.isfinite(self.merit))
        ranked = ranked[np.lexsort((-self.merit[ranked], -self.reported[ranked]))]
        a, b = (ranked[side] for side in np.triu_indices(len(ranked), 1))
        names = pl.Series(self.models, dtype=pl.String)
        columns = {
            "model_a": names.gather(a),
            "model_b": names.gather(b),
            "items": self.shared[a, b],
            "difference": self.leads.value[a, b],
            "ci_low": self.leads.low[a, b],
            "ci_high": -self.leads.low[b, a],
            "p_adjusted": self._p_adjusted[a, b],
            "fate": self.fate[a, b].tolist(),
            "under": pl.Series(self.under[a, b].tolist(), dtype=pl.String),
        }
        table, schema = pl.DataFrame(columns).with_columns(task=pl.lit(self.task)), table_of("claims").schema
        return table.select(*schema).cast(schema).fill_nan(None)

    def ranking(self, title: str, scores: Interval, shown: Callable[[float], str]) -> Ranking:
        value, low, high = scores.value, np.fmin.reduce(scores), np.fmax.reduce(scores)
        order = [code for code in self.order if np.isfinite(value[code])]
        beaten = np.asarray(self.holds.any(0))
        fates = self.fate[np.ix_(order, order)]
        counts = (np.triu(fates == fate, 1).sum(1).tolist() for fate in (HOLDS, "reversed"))
        places = [
            Place(self.models[m], value[m], low[m], high[m], shown(value[m]), not beaten[m], *leads)
            for m, *leads in zip(order, *counts, strict=True)
        ]
        return Ranking(title, places)

    def sentence(self, scores: Sequence[str], best_score: str) -> str:
        """A short sentence on who is first and whether that holds, then its other leads, with no final stop.

        `best_score` has its interval.
        """
        first, *others = self.order
        if not others:
            return f"{self.models[first]} scores {best_score}"

        def named(codes: Sequence[int]) -> str:
            return some([f"{self.models[code]} ({scores[code]})" for code in codes], 3)

        level = [code for code in others if self.merit[code] == self.merit[first]]
        level = [code for code in level if not self.holds[first, code]]
        # The first sentence names the rival that casts most doubt, or else the nearest.
        rivals = [code for code in others if code not in level]
        rivals.sort(key=lambda code: (self.fate[first, code] != "reversed", self.holds[first, code]))
        if level:
            opening, told = f"shares first place, at {best_score}, with {named(level)}", ""
        else:
            rival = rivals.pop(0)
            told = self._in_words(first, rival)
            place = f"is first at {best_score}, and" if told == HOLDS else f"does best, at {best_score}, but"
            opening = f"{place} its lead over {named([rival])} {told}"
        fates = by_key((self._in_words(first, code), code) for code in rivals)
        sentences = [f"{self.models[first]} {opening}"]
        for fate, codes in fates.items():
            whose = "Its lead" if sentences[1:] else f"The lead of {self.models[first]}"
            ending = " too" * (fate == told and told in (HOLDS, MAY_BE_LUCK))
            sentences.append(f"{whose} over {named(codes)} {fate}{ending}")
        if ((self.under[first] == LUCK) & (self.leads.low[first] > 0)).any():
            sentences.append("The more models are compared, the larger a lead must be to hold")
        return ". ".join(sentences)

    def _in_words(self, a: int, b: int) -> str:
        return in_words(self.fate[a, b], self.under[a, b], self.leads.value[a, b], self._p_adjusted[a, b])

    def doubts(self) -> str:
        """A sentence on further leads that more than luck undoes, or "" if there is none."""
        undone = self.claims.filter(
            ~pl.col("under").is_in([LUCK, NOTHING_SHARED]), pl.col("model_a") != self.models[self.order[0]]
        )
        if undone.is_empty():
            return ""
        top = self.claims["model_a"][0], self.models[self.order[0]]
        is_top = (pl.col("model_a") == top[0]) & (pl.col("model_b") == top[1])
        undone = undone.sort(is_top, pl.col("fate") == "reversed", pl.col("difference").abs())
        a, b = undone.select("model_a", "model_b").row(-1)
        place = f"is first, but its lead over {b}" if (a, b) == top else f"is ahead of {b}, but that lead"
        fate = self._in_words(self.models.index(a), self.models.index(b))
        fates = "reversed or put in doubt" if "reversed" in undone["fate"] else "put in doubt"
        others = f" In all, {undone.height:,} raw leads are {fates}." * (undone.height > 1)
        return f"On the raw scores, {a} {place} {fate}.{others}"

    def next_step(self, noun: str, for_all: bool = True) -> str:
        """What would tell the first from its nearest rival, if only luck or their judges stand in the way."""
        if len(pair := tuple(self.order[:2])) < 2:
            return ""
        rivals = listed(self.models[code] for code in pair)
        if self.under[pair] == OTHER_JUDGES:
            return f"Have the same judge grade {rivals}."
        if self.under[pair] != LUCK or not self.leads.value[pair] > 0:
            return ""
        lead, count = self.leads.value[pair], self.shared[pair]
        half_width = lead - np.nan_to_num(self.leads.low[pair], nan=-1)
        undecided = np.triu(np.isfinite(self.leads.p) & ~(self._p_adjusted <= ALPHA), 1).sum()
        more = rounded_up(count * max(growth(half_width * stretch(max(undecided, 1)), lead) - 1, 0.25))
        # Scores on different items could not be ranked together.
        whom = "every model" if for_all and self.order[2:] else "both"
        return f"To tell {rivals} apart, give {whom} about {more:,} more {noun}." if more <= MOST_MORE else ""
