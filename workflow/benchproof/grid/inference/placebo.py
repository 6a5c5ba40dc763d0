"""The placebo audit: every cell in turn is taken as the target."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import polars as pl

from benchproof.grid.inference.grid import Grid
from benchproof.stats.calibrated import calibrated
from benchproof.stats.cells import Floats
from benchproof.stats.regression import hc3

METHODS = {"calibrated": calibrated, "hc3": hc3}


@dataclass(frozen=True)
class Placebos:
    """Arrays of rows x columns (the cell taken as the target) x terms x models."""

    estimate: Floats
    p: Floats


def run_placebos(grid: Grid) -> dict[str, Placebos]:
    models, rows, columns = grid.shape
    placebos = {method: Placebos(*np.empty((2, rows, columns, 3, models))) for method in METHODS}
    for (method, test), cell in product(METHODS.items(), product(range(rows), range(columns))):
        effects = test(grid.cells, cell)
        placebos[method].estimate[cell], placebos[method].p[cell] = effects.estimate, effects.p
    return placebos


def rates_table(grid: Grid, placebos: dict[str, Placebos], alpha: float) -> pl.DataFrame:
    """placebo.csv. A sound test rejects about `alpha` of the time."""
    return pl.concat(
        pl.DataFrame(
            {
                "method": method,
                "term": grid.terms,
                "tests": np.isfinite(each.p).sum((0, 1, 3)),
                "rejected": (each.p < alpha).sum((0, 1, 3)),
            }
        )
        for method, each in placebos.items()
    ).with_columns(rate=(pl.col("rejected") / pl.col("tests")).fill_nan(None))


def cells_table(grid: Grid, placebos: dict[str, Placebos], alpha: float) -> pl.DataFrame:
    """placebo_cells.csv. A cell is flagged by an effect of either sign, but ranked by evidence of a boost."""
    cells = list(product(*grid.levels))
    tables = []
    for method, each in placebos.items():
        p, estimate = each.p.reshape(len(cells), -1), each.estimate.reshape(len(cells), -1)
        columns = {
            "method": method,
            "first_level": [first for first, _ in cells],
            "second_level": [second for _, second in cells],
            "is_target": [list(cell) == grid.targets for cell in cells],
            "tests": np.isfinite(p).sum(1),
            "rejected": (p < alpha).sum(1),
            "smallest_p": np.fmin.reduce(p, 1),
            "boost_p": np.fmin.reduce(np.where(estimate > 0, p / 2, 1 - p / 2), 1),
        }
        tables.append(pl.DataFrame(columns).fill_nan(None))
    return pl.concat(tables).with_columns(
        flagged=(pl.col("smallest_p") * pl.col("tests") < alpha).fill_null(False),
        # Rounded, so that cells which tie are not split by the last bits.
        boost_rank=pl.col("boost_p").round_sig_figs(9).rank("min").over("method"),
    )
