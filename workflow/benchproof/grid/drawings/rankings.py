"""rankings.csv and cell_ranking.csv: levels and cells from best to worst."""

from collections.abc import Sequence

import polars as pl

from benchproof.core.scale import Scale
from benchproof.grid.drawings.table import LEVELS, RATINGS, DrawingTable, even_weight
from benchproof.stats.grouped import means_by

# Means that agree to this many decimals are tied: a table may hold thirds rounded to six or more.
TIE_DECIMALS = 6


def level_rankings(drawings: DrawingTable, scale: Sequence[float]) -> pl.DataFrame:
    """Each factor's levels by the factor's own rating, or by the score in a table without ratings."""
    tables = []
    for factor, level, rating in zip(drawings.factors, LEVELS, RATINGS, strict=False):
        measure = rating if drawings.rows[rating].count() else "score"
        ranked = _ranked(drawings.rows, [level], measure, scale).rename({level: "level"})
        about = {"factor": pl.lit(factor), "measure": pl.lit(drawings.measure_names[measure])}
        tables.append(
            ranked.with_columns(**about, is_target=pl.col("level") == drawings.target_levels[factor])
        )
    return pl.concat(tables)


def cell_ranking(drawings: DrawingTable, scale: Sequence[float]) -> pl.DataFrame:
    return _ranked(drawings.rows, LEVELS, "score", scale).with_columns(is_target=drawings.is_target)


def _ranked(rows: pl.DataFrame, by: list[str], measure: str, scale: Sequence[float]) -> pl.DataFrame:
    """Tied groups share the ranks from `rank` to `rank_last`. A group with no score stays, unranked."""
    means = means_by(rows, by, pl.col(measure), Scale(*scale), weight=even_weight(measure))
    mean = pl.col("mean").round(TIE_DECIMALS)
    return (
        rows.select(by)
        .unique()
        .join(means.rename({"n": "drawings"}), by, how="left")
        .with_columns(
            pl.col("drawings").fill_null(0),
            rank=mean.rank("min", descending=True),
            rank_last=mean.rank("max", descending=True),
        )
        .sort("rank", *by, nulls_last=True)
    )
