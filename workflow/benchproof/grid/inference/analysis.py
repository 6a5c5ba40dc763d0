"""The step that tests the target: on all the scores, and again without the levels that raised an alarm."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from benchproof.files.tables import write_table
from benchproof.grid.drawings.table import LEVELS, Drawings
from benchproof.grid.inference.alarms import alarms_table
from benchproof.grid.inference.bounds import bounds_table
from benchproof.grid.inference.effects import effects_table
from benchproof.grid.inference.grid import Criteria, Grid
from benchproof.grid.inference.placebo import Placebos, cells_table, rates_table, run_placebos
from benchproof.grid.inference.terms import Tables
from benchproof.grid.inference.verdicts import verdicts_table
from benchproof.grid.scores import load_scores


def analyse_scores(
    scores: Path,
    tables: list[Path],
    alarms: Path,
    tables_without_alarms: list[Path],
    targets: dict[str, str],
    criteria: dict[str, Any],
) -> None:
    drawings = Drawings.of(load_scores(scores, list(targets)), targets)
    first, raised, again = analyse(drawings, Criteria(**criteria))
    write_table(alarms, raised)
    for paths, results in [(tables, first), (tables_without_alarms, again)]:
        for path in paths:
            write_table(path, results[path.stem])


def analyse(drawings: Drawings, criteria: Criteria) -> tuple[Tables, pl.DataFrame, Tables]:
    """The tables, the alarms, and the tables again, which are empty if no level is left out."""
    grid = Grid.of(drawings)
    placebos = run_placebos(grid)
    tables = _tables(grid, placebos, criteria)
    # The target's own levels stay, or there would be nothing to test.
    target = pl.col("factor").replace_strict(grid.factors, grid.targets, return_dtype=pl.String)
    alarms = alarms_table(drawings, grid, placebos, criteria).with_columns(left_out=pl.col("level") != target)
    if not alarms["left_out"].any():
        return tables, alarms, {name: table.clear() for name, table in tables.items()}

    kept = [
        ~pl.col(key).is_in(alarms.filter("left_out", factor=factor)["level"].to_list())
        for key, factor in zip(LEVELS, grid.factors, strict=True)
    ]
    smaller = Grid.of(replace(drawings, rows=drawings.rows.filter(kept)))
    return tables, alarms, _tables(smaller, run_placebos(smaller), criteria)


def _tables(grid: Grid, placebos: dict[str, Placebos], criteria: Criteria) -> Tables:
    bounds = bounds_table(grid, criteria)
    return {
        "effects": effects_table(grid, criteria.alpha),
        "bounds": bounds,
        "verdicts": verdicts_table(grid, bounds, criteria),
        "placebo": rates_table(grid, placebos, criteria.alpha),
        "placebo_cells": cells_table(grid, placebos, criteria.alpha),
    }
