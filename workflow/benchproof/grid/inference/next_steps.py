"""What would settle an open verdict, with its size and its price."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import polars as pl

from benchproof.core.results import Row
from benchproof.core.wording import counted, dollars, listed, percent
from benchproof.grid.inference.designs import Designs
from benchproof.grid.inference.grid import Grid, Settings
from benchproof.grid.inference.planner import Price, present_design
from benchproof.grid.inference.terms import DESIGN
from benchproof.stats.boosts import RANGE
from benchproof.stats.clearing import chance_to_clear
from benchproof.stats.overstatement import ENOUGH_SAMPLES

# With fewer, one model's boost cannot be told from another's weakness, or no error can be measured.
FEWEST = 3


@dataclass(frozen=True)
class NextSteps:
    """Each method takes a model's row of overstatement.csv."""

    grid: Grid
    settings: Settings
    price: Price
    designs: Designs | None
    planner: pl.DataFrame

    def use_the_controls(self, row: Row) -> str:
        units = self.settings.units
        return (
            f"Judge it by the {counted(self._controls, 'control prompt')}, where it scores "
            f"{units.score(row['control_score'], 0)}, and not by {self.settings.famous}, where it scores "
            f"{units.score(row['famous_score'], 0)}."
        )

    def more_samples(self, row: Row) -> str:
        if row["ci_high"] is None or self.designs is None:
            return f"Get {self.to_be_testable(row)}."
        table, units, margin = self.designs.table, self.settings.units, self.settings.rule_out_boost
        if not table["chosen"][0]:
            fewer = f" Expect fewer, since few controls are as {_unlike(row)} as {self.settings.famous}."
            return self.to_clear(table.filter("chosen").row(0, named=True)) + fewer * bool(
                row["beyond_controls"]
            )
        # No number of samples decides an overstatement of just the margin's size.
        truth = min(row["overstatement"], margin / 2)
        widths = self.designs.half_width[:, self.grid.models.index(row["model"])]
        chance = chance_to_clear(row["overstatement"], truth, widths, self.settings.standard)
        enough = chance >= self.settings.power
        for design in table.filter(enough).filter(pl.col("added") > 0).head(1).to_dicts():
            return (
                f"{self._grow(design['samples'], design['famous_samples'])}. That has a chance of "
                f"{percent(self.settings.power)} to clear a model that is overstated by "
                f"{units.size(truth)}."
            )
        return f"More samples are unlikely to settle it. {self.use_the_controls(row)}"

    def to_clear(self, design: Row) -> str:
        """From a row of designs.csv."""
        low, high = sorted([design["cleared_low"], design["cleared_high"]])
        return (
            f"{self._grow(design['samples'], design['famous_samples'])}. That should clear "
            f"{percent(design['cleared'])} of untuned models, or {percent(low)} to {percent(high)} "
            "given the uncertainty of this study's variances."
        )

    def closer_controls(self, row: Row) -> str:
        """So many that the famous prompt comes within the range that the controls vouch for."""
        design = present_design(self.grid)
        levels = ceil(self._controls * RANGE[0] / (1 - RANGE[0]) / max(design.columns - 1, 1))
        cost = self._cost(levels * design.columns * design.models * design.samples)
        return (
            f"Add to grid.factors {counted(levels, 'level')} of {self.grid.factors[0]} at least as "
            f"{_unlike(row)} as {self.settings.famous}, on which the other models score "
            f"{self.settings.units.score(row['others_score'], 0)} ({cost})."
        )

    def larger_grid(self, row: Row, term: Row) -> str:
        """One that tells the boost in this row of bounds.csv from luck."""
        able = self.planner.filter(
            pl.col("detectable_lead_adjusted") <= (term["lead"] or 0),
            pl.col("grows") != "nothing",
            term=term["term"],
        )
        for *shape, samples in able.head(1).select(DESIGN).rows():
            change = self._grow(samples, samples, shape)
            return f"{change}. If it is tuning, and that large, this should show it."
        return f"No grid up to five times this size would tell luck from tuning. {self.use_the_controls(row)}"

    def to_rule_out_a_boost(self, row: Row) -> str:
        """In words that follow "it would take"."""
        if row["beyond_controls"]:
            return f"control prompts as {_unlike(row)} as {self.settings.famous}"
        return (
            "a larger grid or stricter scores to rule out a boost as small as "
            f"{self.settings.units.setting(self.settings.rule_out_boost)}"
        )

    def to_be_testable(self, row: Row) -> str:
        """In words that follow "it would take"."""
        models, *levels = self.grid.shape
        lacking = [
            counted(FEWEST - count, f"more {noun}") + (f" of {factor}" if factor else "")
            for count, noun, factor in zip(
                [models, *levels], ["model", "level", "level"], ["", *self.grid.factors], strict=True
            )
            if count < FEWEST
        ]
        if row["famous_score"] is None or row["control_score"] is None:
            return f"{ENOUGH_SAMPLES} scores on {self.settings.famous} and 1 on each control prompt"
        if lacking:
            return f"at least {listed(lacking)}"
        if row["overstatement"] is None:
            return f"at least {FEWEST - 1} untuned models scored on the same prompts"
        return f"{ENOUGH_SAMPLES} samples of prompts that are hard enough for the scores to vary"

    def _grow(self, samples: int, famous_samples: int, shape: Sequence[int] = ()) -> str:
        """What to change to reach this design, with its cost. `shape` is models, rows and columns."""
        assert self.designs is not None
        now, famous_now = present_design(self.grid), self.designs.table["famous_samples"][0]
        before = [now.models, now.rows, now.columns]
        after, famous_samples = shape or before, max(famous_samples, famous_now)
        nouns = [("model", " to grid.models" * self.settings.asks_models)]
        nouns += [("level", f" of {name} to grid.factors") for name in self.grid.factors]
        changes = [
            f"add {counted(new - old, noun)}{place}"
            for old, new, (noun, place) in zip(before, after, nouns, strict=True)
            if new > old
        ]
        changes += [
            f"set grid.{key}: {new}"
            if self.settings.asks_models
            else f"get {counted(new - old, 'more sample')} of {prompts} from each model"
            for key, prompts, old, new in [
                ("famous_samples", "the famous prompt", famous_now, famous_samples),
                ("samples", "every other prompt", now.samples, samples),
            ]
            if new > old
        ]
        added = _drawings(after, samples, famous_samples) - _drawings(before, now.samples, famous_now)
        text = listed(changes)
        return f"{text[0].upper()}{text[1:]}, then run again ({self._cost(added)})"

    @property
    def _controls(self) -> int:
        design = present_design(self.grid)
        return max(design.rows - 1, 0) * max(design.columns - 1, 0)

    def _cost(self, added: int) -> str:
        usd, calls = self.price.usd, counted(round(added * self.price.calls), "call")
        return f"{counted(added, self.settings.answer)}, about {dollars(added * usd) if usd else calls}"


def _drawings(shape: Sequence[int], samples: int, famous_samples: int) -> int:
    models, rows, columns = shape
    return models * ((rows * columns - 1) * samples + famous_samples)


def _unlike(row: Row) -> str:
    return "hard" if row["beyond_controls"] < 0 else "easy"
