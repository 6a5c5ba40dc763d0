"""Which leads hold: the claim that one model is ahead of another, put to every justified reading."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from benchproof.core.wording import some
from benchproof.files.tables import table_of
from benchproof.stats.cells import Codes, Flags, Floats
from benchproof.stats.holm import holm

ALPHA = 0.05
LUCK = "luck"
NOTHING_SHARED = "no item that both have a score on"


class Leads(NamedTuple):
    """How far the row's model is better than the column's. NaN where they cannot be compared."""

    value: Floats
    low: Floats  # The upper end is the column's lower one, turned round.
    p: Floats  # two-sided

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

    @cached_property
    def holds(self) -> Flags:
        """A lead must hold under every reading, so none of them needs adjusting for their number."""
        return np.asarray(
            np.all([self.leads.shown, *(each.low > 0 for each in self.readings.values())], axis=0)
        )

    @cached_property
    def under(self) -> np.ndarray:
        """The first reading under which the row's lead does not hold."""
        doubts = {NOTHING_SHARED: np.isnan(self.leads.p), LUCK: ~self.leads.shown}
        doubts |= {name: ~(reading.low > 0) for name, reading in self.readings.items()}
        names = np.array([*doubts, None], dtype=object)
        return np.asarray(names[np.argmax([*doubts.values(), self.holds], axis=0)])

    def ranks(self) -> pl.DataFrame:
        known = np.isfinite(self.merit)
        ranks = {
            "rank": 1 + (self.merit > self.merit[:, None]).sum(1),
            "rank_low": 1 + self.holds.sum(0),
            "rank_high": known.sum() - self.holds.sum(1),
            "could_be_first": ~self.holds.any(0),
        }
        return pl.DataFrame(ranks).select(pl.when(pl.Series(known)).then(pl.all()))

    def claims(self) -> pl.DataFrame:
        ranked = np.flatnonzero(np.isfinite(self.merit))
        ranked = ranked[np.lexsort((-self.merit[ranked], -self.reported[ranked]))]
        a, b = (ranked[side] for side in np.triu_indices(len(ranked), 1))
        fate, under = np.where(self.holds[a, b], "holds", "not_shown"), self.under[a, b]
        for name, reading in reversed(
            [("the score as it should be counted", self.leads), *self.readings.items()]
        ):
            against = reading.shown[b, a]
            fate, under = np.where(against, "reversed", fate), np.where(against, name, under)
        names = pl.Series(self.models, dtype=pl.String)
        table = pl.DataFrame(
            {
                "model_a": names.gather(a),
                "model_b": names.gather(b),
                "items": self.shared[a, b],
                "difference": self.leads.value[a, b],
                "ci_low": self.leads.low[a, b],
                "ci_high": -self.leads.low[b, a],
                "p_adjusted": self.leads.p_adjusted[a, b],
                "fate": fate.tolist(),
                "under": pl.Series(under.tolist(), dtype=pl.String),
            }
        )
        schema = table_of("claims").schema
        return table.with_columns(task=pl.lit(self.task)).select(*schema).cast(schema).fill_nan(None)

    def sentence(self, scores: Sequence[str], best_score: str) -> str:
        """Who is first or could be, and why a lead does not hold. `best_score` has its interval."""
        first, *others = (
            code for code in np.argsort(-self.merit, kind="stable") if np.isfinite(self.merit[code])
        )
        if not others:
            return f"{self.models[first]} scores {best_score}"

        def named(codes: Sequence[int]) -> str:
            return some([f"{self.models[code]} ({scores[code]})" for code in codes], 3)

        behind = [code for code in others if self.holds[first, code]]
        if len(behind) == len(others):
            return f"{self.models[first]} is first at {best_score}, and its lead over {named(behind)} holds"
        level = [code for code in others if self.merit[code] == self.merit[first]]
        doubted = [code for code in others if code not in behind and code not in level]
        clauses = [f"level with {some([self.models[code] for code in level], 3)}"] if level else []
        for reading in dict.fromkeys(self.under[first, code] for code in doubted):
            rivals = named([code for code in doubted if self.under[first, code] == reading])
            doubt = "could be luck" if reading == LUCK else f"is not shown with {reading}"
            clauses.append(f"its lead over {rivals} {doubt}")
        clauses += [f"its lead over {named(behind)} holds"] if behind else []
        return (
            f"{self.models[first]} does best, at "
            f"{best_score}{', ' if level else ', but '}{'; '.join(clauses)}"
        )
