"""Where a row of a user's table stands in the design: its family, and whether it is the famous item."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from benchproof.core.errors import StudyError
from benchproof.core.text import folded, one_spelling
from benchproof.core.wording import listed
from benchproof.files.rows import NOT_GIVEN, Row, column_name

PLACE_COLUMNS = ("family", "item", "famous", "control_for")
ALL_FAMILIES = "all"  # in `control_for`


class Place(NamedTuple):
    family: str
    item: str
    famous: bool
    control_for: str | None

    @property
    def is_seed(self) -> bool:
        """Whether the family's twins were made from it."""
        return self.famous or self.control_for is not None


def places_of(rows: Sequence[Row]) -> list[Place]:
    families = one_spelling([row.name("family") for row in rows])
    items = one_spelling([row.name("item") for row in rows])
    famous = [bool(row.truth("famous")) for row in rows]
    known = {folded(family): family for family, is_famous in zip(families, famous, strict=True) if is_famous}
    if not known:
        raise StudyError(f"{rows[0].path}: no row is famous. Set `famous` to true on each family's original.")
    controls = (_control_for(row, known) for row in rows)
    return [*map(Place, families, items, famous, controls)]


def _control_for(row: Row, famous_families: dict[str, str]) -> str | None:
    name = folded(row["control_for"])
    if name in NOT_GIVEN:
        return None
    if folded(row["family"]) in famous_families:
        raise row.error("control_for is filled in, but this family has a famous item. Leave it empty.")
    if name not in famous_families and name != ALL_FAMILIES:
        raise row.error(
            f"control_for is {row['control_for'].strip()[:60]!r}, which is no family with a famous item. "
            f"Name one, or write {ALL_FAMILIES}."
        )
    return famous_families.get(name, ALL_FAMILIES)


def unused_columns(rows: Sequence[Row], used: Iterable[str]) -> list[str]:
    """A note that names them, if there are any."""
    unused = sorted({name for row in rows for name in row.cells} - {"", "simulated", *map(column_name, used)})
    return [f"Columns of {rows[0].path.name} that were not used: {listed(unused)}."] if unused else []
