"""A user's table as a frame of text, for tables too long to go through row by row."""

import csv
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from benchproof.core.errors import StudyError
from benchproof.files.reader import SEPARATORS, NoHeaderError, Required, as_cell, lacking, read_rows
from benchproof.files.rows import column_name
from benchproof.files.tables import restored
from benchproof.files.text import MAX_BYTES, check_size
from benchproof.files.unpacking import unpacked

MAX_ROWS = 10_000_000


class Sheet(NamedTuple):
    frame: pl.DataFrame  # An empty cell is null.
    place: Callable[[int], str]  # of a row, in the file


def read_sheet(path: Path, *required: Required) -> Sheet:
    """The cells that `read_rows` gives. A table as programs write it goes to polars, which is far quicker."""
    if path.suffix.lower() == ".parquet":
        return _parquet(path)
    if (frame := _as_programs_write(path, required)) is not None:
        return Sheet(frame, lambda row: f"row {row + 2}")
    if path.suffix.lower() == ".gz":
        raise NoHeaderError(f"{path}: it is not a UTF-8 table whose first row names its columns.")
    rows = read_rows(path, *required)
    columns = dict.fromkeys(filter(None, rows[0].cells), str)
    return Sheet(pl.DataFrame([row.cells for row in rows], columns), lambda row: rows[row].place)


def sheet_of(table: Any) -> Sheet:
    """From a data frame, such as polars' or pandas'. A nested value becomes JSON."""
    if not isinstance(table, pl.DataFrame):
        plain = table.reset_index() if any(table.index.names) else table
        cells = plain.astype(object).where(plain.notna(), None)
        table = pl.DataFrame({str(name): [*map(as_cell, cells[name])] for name in cells})
    columns = (
        pl.Series(each.name, [*map(as_cell, each.to_list())], pl.String) if each.dtype.is_nested() else each
        for each in table
    )
    return Sheet(pl.DataFrame([*columns]).cast(pl.String), lambda row: f"row {row + 1}")


def _parquet(path: Path) -> Sheet:
    check_size(path, path.stat().st_size)
    try:
        table = pl.scan_parquet(path, glob=False)
        if table.select(pl.len()).collect().item() > MAX_ROWS:
            raise StudyError(f"{path}: it has more than {MAX_ROWS:,} rows, the limit for one table.")
        return sheet_of(table.select(pl.exclude(pl.Binary)).collect())
    except pl.exceptions.PolarsError as error:
        raise StudyError(f"{path}: it cannot be read as Parquet ({error}). Save it again.") from None


def _as_programs_write(path: Path, required: Sequence[Required]) -> pl.DataFrame | None:
    with unpacked(path) as stream, suppress(pl.exceptions.PolarsError, UnicodeDecodeError, csv.Error):
        first = stream.readline(2**16)
        for separator in SEPARATORS:
            header = next(csv.reader([first.decode("utf-8-sig")], delimiter=separator), [])
            if not lacking(names := set(map(column_name, header)), required) and len(names) == len(header):
                data = first + stream.read(MAX_BYTES)
                check_size(path, len(data))
                if f'{separator} "'.encode() in data and f"{separator} ".encode() in first:
                    return None  # typed by hand, with a space before each quote
                return restored(pl.read_csv(data, separator=separator, infer_schema=False))
    return None
