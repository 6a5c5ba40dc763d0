"""Where a row of a user's table stands in the design: its family or its levels, and whether it is famous."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from benchproof.core.errors import StudyError
from benchproof.core.text import folded, one_spelling
from benchproof.files.rows import NOT_GIVEN, Row

PLACE_COLUMNS = ("family", "item", "famous", "control_for")
ALL_FAMILIES = "all"  # in `control_for`


class ItemPlace(NamedTuple):
    family: str
    item: str
    famous: bool
    control_for: str | None

    @property
    def is_seed(self) -> bool:
        """Whether the family's twins were made from it."""
        return self.famous or self.control_for is not None


def places_of(rows: Sequence[Row]) -> list[ItemPlace]:
    families = one_spelling([row.name("family") for row in rows])
    items = one_spelling([row.name("item") for row in rows])
    famous = [bool(row.truth("famous")) for row in rows]
    known = {folded(family): family for family, is_famous in zip(families, famous, strict=True) if is_famous}
    if not known:
        raise StudyError(f"{rows[0].path}: no row is famous. Set `famous` to true on each family's original.")
    controls = (_control_for(row, known) for row in rows)
    return [*map(ItemPlace, families, items, famous, controls)]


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


def levels_in(rows: Sequence[Row], column: str, target: str, allowed: Collection[str]) -> list[str]:
    """Each row's level of a factor, spelt as the config spells it. The target must be among them."""
    levels = one_spelling([row.name(column) for row in rows], [target, *allowed])
    for row, level in zip(rows, levels, strict=True):
        if allowed and level not in allowed:
            raise row.error(
                f"the {column} {level!r} is not among the levels in grid.factors. "
                "Correct it, list it there, or list no levels."
            )
    if target not in levels:
        found = sorted(set(levels))
        near = get_close_matches(target, found, n=1)
        hint = f" The nearest is {near[0]!r}, in {rows[levels.index(near[0])].place}." if near else ""
        raise StudyError(
            f"{rows[0].path}: no row has the {column} {target!r}, which grid.factors gives as the target."
            f"{hint} The table has: {', '.join(found)[:300]}."
        )
    return levels
