"""How the descriptive findings print their figures."""

from collections.abc import Callable, Mapping
from typing import Any

import polars as pl

from benchproof.report.findings import NO_NUMBER, Findings, Table

Row = Mapping[str, Any]
Columns = Mapping[str, str | Callable[[Row], str]]
MOST_ROWS = 30


def add_table(findings: Findings, name: str, caption: str, table: pl.DataFrame, columns: Columns) -> None:
    """Show the start of grid/<name>.csv, if it has rows. A column is a name or a function of a row."""
    if table.is_empty():
        return
    if len(table) > MOST_ROWS:
        caption += f" The first {MOST_ROWS} of {len(table):,} rows; {name}.csv has them all."
    rows = [
        [column(row) if callable(column) else _plain(row[column]) for column in columns.values()]
        for row in table.head(MOST_ROWS).iter_rows(named=True)
    ]
    findings.tables.append(Table(name, caption, list(columns), rows))


def with_interval(row: Row, value: str, form: Callable[[float | None], str]) -> str:
    if row[value] is None or row["ci_low"] is None:
        return form(row[value])
    return f"{form(row[value])} ({form(row['ci_low'])} to {form(row['ci_high'])})"


def place(row: Row) -> str:
    """ "6th", or "41st-42nd" for a tie."""
    if row["rank"] is None:
        return NO_NUMBER
    return "-".join(_ordinal(rank) for rank in sorted({row["rank"], row["rank_last"]}))


def cell_name(row: Row) -> str:
    return f"{row['first_level']}-{row['second_level']}"


def _ordinal(number: int) -> str:
    ending = "th" if number % 100 in {11, 12, 13} else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def _plain(value: str | int | None) -> str:
    return NO_NUMBER if value is None else value if isinstance(value, str) else f"{value:,}"
