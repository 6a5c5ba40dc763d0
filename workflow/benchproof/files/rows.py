"""One row of a user's table, which can say where it stands when something in it is wrong."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from unicodedata import normalize

from benchproof.core.errors import StudyError
from benchproof.core.text import folded
from benchproof.core.wording import listed

NOT_GIVEN = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
ERRORS = ("error", "error_message", "exception")  # headings over the message of a failed call


@lru_cache(maxsize=1024)
def column_name(heading: str) -> str:
    """ "Response A" and "response-a" are both the column response_a."""
    return re.sub(r"[\s_-]+", "_", heading.strip().casefold())


class Row:
    def __init__(self, path: Path, place: str, cells: dict[str, str]) -> None:
        self.path, self.place, self.cells = path, place, cells

    def __contains__(self, column: str) -> bool:
        return column_name(column) in self.cells

    def __getitem__(self, column: str) -> str:
        """The cell as typed, or "" if the table has no such column."""
        return self.cells.get(column_name(column), "")

    def name(self, column: str) -> str:
        """A cell that identifies something: it must be filled, and stray spaces do not count."""
        if name := " ".join(normalize("NFC", self[column]).split()):
            return name
        raise self.error(f"{column} is empty. Fill it in, or delete the row.")

    def given(self, column: str) -> str:
        """Empty for a cell such as "NA"."""
        text = " ".join(self[column].split())
        return "" if text.casefold() in NOT_GIVEN else text

    def number(self, column: str, low: float = -math.inf, high: float = math.inf) -> float | None:
        """None for an empty cell. No number here needs a thousands mark, so a comma is a decimal point."""
        text = self[column].strip()
        if text.casefold() in NOT_GIVEN:
            return None
        plain = text.replace(",", ".").replace("\N{MINUS SIGN}", "-")
        if not re.fullmatch(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d{1,2})?", plain):
            raise self.error(f"{column} is {text[:60]!r}, which is not a number.")
        if not low <= float(plain) <= high:
            raise self.error(f"{column} is {text[:60]}, outside the range {low:g} to {high:g}.")
        return float(plain)

    def truth(self, column: str) -> bool | None:
        text = self[column].strip().casefold()
        if text not in TRUTHS and text not in NOT_GIVEN:
            raise self.error(f"{column} is {text[:60]!r}. Write true or false.")
        return TRUTHS.get(text)

    @property
    def simulated(self) -> bool:
        return bool(TRUTHS.get(self["simulated"].strip().casefold()))

    def error(self, cause: str) -> StudyError:
        return StudyError(f"{self.path}, {self.place}: {cause}")


def refuse_duplicates(rows: Iterable[Row], columns: Sequence[str]) -> None:
    first: dict[tuple[str, ...], Row] = {}
    for row in rows:
        earlier = first.setdefault(tuple(folded(row[name]) for name in columns), row)
        if earlier is not row:
            same = ", ".join(f"{name} {row[name].strip()!r}" for name in columns if name in row)
            raise row.error(f"it is a duplicate of {earlier.place} ({same}). Delete one of them.")


def unused_columns(rows: Sequence[Row], used: Iterable[str]) -> list[str]:
    """A note that names them, if there are any."""
    unused = sorted(
        {name for row in rows for name in row.cells if row[name].strip()}
        - {"", "simulated", *map(column_name, used)}
    )
    return [f"Columns of {rows[0].path.name} that were not used: {listed(unused)}."] if unused else []
