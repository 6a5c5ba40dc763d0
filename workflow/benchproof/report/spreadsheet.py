"""A table of the report as a spreadsheet wants it: each number in a column of its own."""

import re
from collections.abc import Sequence

import polars as pl

from benchproof.core.results import Exhibit
from benchproof.core.wording import NO_NUMBER
from benchproof.files.tables import defused

_N = r"[-+]?\$?\d[\d,]*(?:\.\d+)?%?"
# "3", "3 of 6", "1 to 5", or either of the first two with an interval in brackets.
_PARTS = re.compile(
    rf"(?:(?P<value>{_N})(?: of (?P<total>{_N}))?(?: \(|$))?"
    rf"(?:(?P<low>{_N}) to (?P<high>{_N})\)?)?|{NO_NUMBER}"
)


def delimited(table: Exhibit, simulated: bool, separator: str) -> str:
    columns = [
        column
        for heading, *cells in zip(table.columns, *table.rows, strict=True)
        for column in _split(heading, cells)
    ]
    columns += [["simulated", *["true"] * len(table.rows)]] * simulated
    cells = pl.DataFrame(columns, orient="col").cast(pl.String)
    return defused(cells).write_csv(include_header=False, separator=separator)


def _split(heading: str, cells: Sequence[str]) -> list[list[str | None]]:
    found = [match for cell in cells if (match := _PARTS.fullmatch(cell))]
    columns: list[list[str | None]] = []
    for part in _PARTS.groupindex if len(found) == len(cells) else ():
        numbers = [match[part] for match in found]
        # The sign of a unit goes to the heading, unless the rows are in different units.
        units = {re.sub(r"[^%$]", "", number) for number in numbers if number}
        unit = units.pop() if len(units) == 1 else ""
        name = heading + (f", {part}" if part != "value" else "") + (f" ({unit})" if unit else "")
        if any(numbers):
            columns.append([name, *(number and re.sub(f"[+,{unit}]", "", number) for number in numbers)])
    return columns or [[heading, *cells]]
