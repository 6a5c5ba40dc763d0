"""What would settle an open verdict, with its size and its price."""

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
        table = self.designs.table
        if not table["chosen"][0]:
            chosen = table.filter("chosen").row(0, named=True)
            return (
                f"{self.addition(chosen)}, which should clear {percent(chosen['cleared'])} of untuned models."
            )
        distance = abs(row["overstatement"] - self.settings.rule_out_boost)
        enough = self.designs.half_width[:, self.grid.models.index(row["model"])] < distance
        if len(settling := table.filter(enough).filter(pl.col("added") > 0)):
            return f"{self.addition(settling.row(0, named=True))}, which settles it if the estimate holds."
        return (
            f"Allow for up to {self.settings.units.size(row['ci_high'])}: it lies so near the margin that "
            f"even {counted(table['famous_samples'].to_numpy().max(), 'sample')} would not settle it."
        )

    def addition(self, design: Row) -> str:
        """A row of designs.csv, as what to add to this study."""
        assert self.designs is not None
        present = self.designs.table.row(0, named=True)
        prompts = {"famous_samples": "the famous prompt", "samples": "every other prompt"}
        grown = [key for key in prompts if design[key] > present[key]]
        more = listed(f"{counted(design[key] - present[key], 'sample')} of {prompts[key]}" for key in grown)
        keys = "".join(f"grid.{key}: {design[key]}; " for key in grown if self.settings.asks_models)
        return f"Add {more} for each model ({keys}{self._cost(design['added'])})"

    def closer_controls(self, row: Row) -> str:
        """So many that the famous prompt comes within the range that the controls vouch for."""
        design, harder = present_design(self.grid), row["beyond_controls"] < 0
        levels = ceil(self._controls * RANGE[0] / (1 - RANGE[0]) / max(design.columns - 1, 1))
        cost = self._cost(levels * design.columns * design.models * design.samples)
        return (
            f"Add {counted(levels, 'level')} of {self.grid.factors[0]} at least as "
            f"{'hard' if harder else 'easy'} as {self.settings.famous}, on which the other models score "
            f"{self.settings.units.score(row['others_score'], 0)} ({cost})."
        )

    def larger_grid(self, row: Row, term: str, boost: float) -> str:
        """One that tells a boost of this size from luck."""
        able = self.planner.filter(
            pl.col("detectable_lead_adjusted") <= boost, pl.col("grows") != "nothing", term=term
        )
        for models, rows, columns, samples in able.head(1).select(DESIGN).rows():
            added = models * rows * columns * samples - present_design(self.grid).drawings
            return (
                f"To tell luck from tuning, grow the study to {models} models, {rows} x {columns} "
                f"prompts and {counted(samples, 'sample')} ({self._cost(added)})."
            )
        return f"No grid up to five times this size would tell luck from tuning. {self.use_the_controls(row)}"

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

    @property
    def _controls(self) -> int:
        design = present_design(self.grid)
        return max(design.rows - 1, 0) * max(design.columns - 1, 0)

    def _cost(self, added: int) -> str:
        usd, calls = self.price.usd, counted(round(added * self.price.calls), "call")
        return f"{counted(added, self.settings.answer)}, about {dollars(added * usd) if usd else calls}"
