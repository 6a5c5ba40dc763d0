"""The study's own CSV tables."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from benchproof.files.formulas import defuse, restore
from benchproof.provenance import SIMULATED


def write_table(path: Path, table: pl.DataFrame) -> None:
    """Text cannot become a formula, NaN is an empty cell, and simulated results say so in every row."""
    table = table.with_columns(
        pl.col(pl.String).map_elements(defuse, return_dtype=pl.String),
        # The last bits of a sum depend on the order in which threads added it up.
        pl.col(pl.Float64).fill_nan(None).round_sig_figs(10) + 0.0,
    )
    if SIMULATED.get():
        table = table.with_columns(simulated=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    table.rename(defuse).write_csv(path)


def load_table(path: Path, text: Iterable[str] = ()) -> pl.DataFrame:
    """What `write_table` wrote. Name the `text` columns, or a model called "007" would turn into a number."""
    overrides = {defuse(column): pl.String for column in text}
    table = pl.read_csv(path, schema_overrides=overrides, infer_schema_length=None).rename(restore)
    if "simulated" in table.columns:
        SIMULATED.set(True)
    return table.drop("simulated", strict=False).with_columns(
        pl.col(pl.String).map_elements(restore, return_dtype=pl.String)
    )
