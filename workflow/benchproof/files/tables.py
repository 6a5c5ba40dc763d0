"""The study's own CSV tables, written and read as their schemas say."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from benchproof.core.schemas import Schema, schemas
from benchproof.files.formulas import DEFUSED, NUMBER, RISKY, restore

TEXT = pl.col(pl.String)


def table_of(
    name: str, rows: Iterable[Mapping[str, Any] | tuple[Any, ...]] = (), **names: str
) -> pl.DataFrame:
    """A value that a row lacks is null, which differs from "": a text that is known to be empty."""
    return pl.DataFrame(list(rows), schemas()[name].types(**names), orient="row")


def write_table(path: Path, table: pl.DataFrame, schema: Schema | None, simulated: bool) -> None:
    """Text cannot become a formula, NaN is an empty cell, and simulated results say so in every row."""
    table = table.drop("simulated", strict=False)
    if schema:
        types = _types(schema, table.columns)
        table = table.select(pl.col(name).cast(kind) for name, kind in types.items())
    # The last bits of a sum depend on the order in which threads added it up.
    table = defused(table).with_columns(pl.col(pl.Float64).fill_nan(None).round_sig_figs(10) + 0.0)
    table.columns = defused(pl.DataFrame({"name": table.columns}))["name"].to_list()
    path.parent.mkdir(parents=True, exist_ok=True)
    (table.with_columns(simulated=True) if simulated else table).write_csv(path)


def load_table(path: Path, schema: Schema) -> pl.DataFrame:
    header = [name for name in pl.read_csv(path, n_rows=0, glob=False).columns if name != "simulated"]
    types = _types(schema, header)
    table = pl.read_csv(path, columns=header, schema_overrides=pl.Schema(types), glob=False)
    return restored(table.rename(restore))


def _types(schema: Schema, columns: list[str]) -> dict[str, type]:
    """Columns that the user names are known by their place."""
    declared = schema.types()
    if any("{" in name for name in declared):
        return dict(zip(columns, declared.values(), strict=True))
    if set(columns) != declared.keys():
        raise ValueError(f"{schema.name} differs from its schema in {sorted(declared.keys() ^ set(columns))}")
    return declared


def defused(table: pl.DataFrame) -> pl.DataFrame:
    risky = TEXT.str.contains(f"^{RISKY}") & ~TEXT.str.contains(f"^{NUMBER}$")
    return table.with_columns(pl.when(risky).then("'" + TEXT).otherwise(TEXT).name.keep())


def restored(table: pl.DataFrame) -> pl.DataFrame:
    """As it was before it was `defused`. Few columns need the slow search."""
    marked = [column for column in table.select(TEXT) if column.str.starts_with("'").any()]
    return table.with_columns(column.str.replace(DEFUSED.pattern, "$1") for column in marked)
