"""Is a model tuned to the target? Tested on all scores, and again without the levels that raised an alarm."""

from dataclasses import replace

import polars as pl

from benchproof.core.data import Data
from benchproof.core.results import Result, Tables
from benchproof.grid.drawings.table import LEVELS, Drawings, import_grid
from benchproof.grid.inference.alarms import alarms_table
from benchproof.grid.inference.bounds import bounds_table
from benchproof.grid.inference.effects import effects_table
from benchproof.grid.inference.findings import describe
from benchproof.grid.inference.grid import Grid, Settings
from benchproof.grid.inference.overstatement import overstatement_table
from benchproof.grid.inference.placebo import Placebos, cells_table, rates_table, run_placebos
from benchproof.grid.inference.planning import plan_designs
from benchproof.grid.ranking import add_ranking
from benchproof.stats.tuning import assess


def analyse(tables: Tables, settings: Settings, data: Data | None = None) -> Result:
    """From `scores` and, for a study that drew, `costs`."""
    drawings = Drawings.of(tables["scores"], settings.targets)
    grid = Grid.of(drawings)
    placebos = run_placebos(grid)
    tests = _tests(grid, placebos, settings)
    plans, steps = plan_designs(drawings, grid, tests["bounds"], tables.get("costs"), settings)

    # The target's own levels stay, or there would be nothing to test.
    target = pl.col("factor").replace_strict(grid.factors, grid.targets, return_dtype=pl.String)
    alarms = alarms_table(drawings, grid, placebos, settings).with_columns(left_out=pl.col("level") != target)
    again = {name: table.clear() for name, table in tests.items()}
    if alarms["left_out"].any():
        kept = [
            ~pl.col(key).is_in(alarms.filter("left_out", factor=factor)["level"].to_list())
            for key, factor in zip(LEVELS, grid.factors, strict=True)
        ]
        smaller = Grid.of(replace(drawings, rows=drawings.rows.filter(kept)))
        again = _tests(smaller, run_placebos(smaller), settings)
    result = describe(tests | plans | {"alarms": alarms}, again, steps)
    add_ranking(result, data or import_grid(tables, settings.targets, settings.scale), "prompts")
    if tests["bounds"]["boost_high"].count():
        result.answers.reverse()  # The study was made to look for a boost, so that comes before the ranking.
    return result


def _tests(grid: Grid, placebos: dict[str, Placebos], settings: Settings) -> Tables:
    tuning = assess(grid.cells, grid.target, settings.standard)
    return {
        "effects": effects_table(grid, settings.alpha),
        "bounds": bounds_table(grid, tuning, settings),
        "overstatement": overstatement_table(grid, tuning, settings.alpha),
        "placebo": rates_table(grid, placebos, settings.alpha),
        "placebo_cells": cells_table(grid, placebos, settings.alpha),
    }
