"""The one reader of users' tables: CSV, TSV, JSON Lines and xlsx, as spreadsheets really save them."""

import csv
import io
import json
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from benchproof.core.errors import StudyError
from benchproof.core.text import whole_characters
from benchproof.files.formulas import restore
from benchproof.files.rows import Row, column_name
from benchproof.files.text import MAX_BYTES, check_size, read_text

SEPARATORS = ",;\t|"
MAX_ROWS_ABOVE_HEADER = 50

# A column that must be there, or several of which one must be.
Required = Sequence[str | tuple[str, ...]]
# Each row's place in the file, and its cells.
Grid = Iterator[tuple[str, list[str]]]


class NoHeaderError(StudyError):
    """The file is no table of the kind wanted, though it may be a good table of something else."""

    def __init__(self, message: str, columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.columns = columns


def read_rows(path: Path, *required: Required) -> list[Row]:
    """The rows below the first line that names all columns of one of these sets, less the empty ones."""
    suffix = path.suffix.lower()
    if suffix in {".jsonl", ".ndjson"}:
        rows = list(_json_rows(path, required))
    elif suffix in {".xlsx", ".xlsm"}:
        rows = _sheet_rows(path, required)
    else:
        text = read_text(path)
        rows = _first_table(path, (_split(path, text, separator) for separator in SEPARATORS), required)
    if not rows:
        raise StudyError(f"{path}: the table has no rows.")
    return rows


def _first_table(path: Path, grids: Iterable[Grid], required: Sequence[Required]) -> list[Row]:
    fewest, nearest, widest = lacking([], required), "", list[str]()
    for grid in grids:
        try:
            for place, cells in islice(grid, MAX_ROWS_ABOVE_HEADER):
                header = [column_name(restore(cell)) for cell in cells]
                if not (missing := lacking(header, required)):
                    break
                widest = max(widest, cells, key=len)
                if len(missing) < len(fewest):
                    fewest, nearest = missing, f" The nearest, {place}, has: {', '.join(cells)[:300]}."
            else:
                continue
        except StudyError:
            continue  # Quotes make no sense under the wrong separator.
        if twice := sorted({name for name in header if name and header.count(name) > 1}):
            raise StudyError(f"{path}, {place}: the column {twice[0]} stands twice. Rename one of them.")
        return list(_body(path, grid, header))
    raise NoHeaderError(
        f"{path}: no header row has the columns needed. Missing: {', '.join(fewest)}.{nearest}", widest
    )


def lacking(header: Iterable[str], required: Sequence[Required]) -> list[str]:
    """Of the set of columns that the header comes nearest to having."""
    had, missing = set(header), []
    for columns in required:
        choices = [(need,) if isinstance(need, str) else need for need in columns]
        missing.append([" or ".join(names) for names in choices if had.isdisjoint(map(column_name, names))])
    return min(missing, key=len)


def _body(path: Path, grid: Grid, header: list[str]) -> Iterator[Row]:
    for place, cells in grid:
        repeats_header = all(column_name(cell) == name for cell, name in zip(cells, header, strict=False))
        if not "".join(cells).strip() or (repeats_header and len(cells) >= len(header)):
            continue
        named = dict.fromkeys(header, "") | dict(zip(header, map(restore, cells), strict=False))
        row = Row(path, place, named)
        if "".join(cells[len(header) :]).strip():
            raise row.error(
                f"it has {len(cells)} cells under {len(header)} headings. "
                "Put double quotes round text that holds the separator."
            )
        yield row


def _split(path: Path, text: str, separator: str) -> Grid:
    csv.field_size_limit(MAX_BYTES)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for number, cells in enumerate(reader, start=1):
            yield f"row {number}" + ("" if number == line else f" (line {line})"), cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise StudyError(
            f"{path}, line {line}: a double quote opens a cell and does not close it properly ({error}). "
            'Inside a quoted cell, write each quote twice ("").'
        ) from None


def _sheet_rows(path: Path, required: Sequence[Required]) -> list[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    def grid(name: str) -> Grid:
        for number, cells in enumerate(book.get_sheet_by_name(name).to_python(skip_empty_area=False), 1):
            yield f"sheet {name}, row {number}", [as_cell(cell) for cell in cells]

    try:
        with zipfile.ZipFile(path) as packed:
            check_size(path, sum(member.file_size for member in packed.infolist()))
        book = CalamineWorkbook.from_path(path)
        return _first_table(path, map(grid, book.sheet_names), required)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise StudyError(f"{path}: it cannot be read as a workbook ({error}). Save it again.") from None


def _json_rows(path: Path, required: Sequence[Required]) -> Iterator[Row]:
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if not line.strip():
            continue
        row = Row(path, f"line {number}", {})
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise row.error(f"it is not JSON ({error}).") from None
        if not isinstance(record, dict):
            raise row.error("each line must be one JSON object.")
        row.cells = {column_name(key): as_cell(value) for key, value in record.items()}
        if missing := lacking(row.cells, required):
            raise row.error(f"it has no {', '.join(missing)}.")
        yield row


def as_cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bool | list | dict):
        return whole_characters(json.dumps(value, ensure_ascii=False, default=str))
    return "" if value is None else whole_characters(str(value))
