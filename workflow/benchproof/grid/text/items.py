"""The user's table of prompts, for either design."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from benchproof.core.errors import StudyError
from benchproof.core.text import fill, folded
from benchproof.files.reader import read_rows
from benchproof.files.rows import Row, refuse_duplicates, unused_columns
from benchproof.graders.plain import PLAIN, target_fault
from benchproof.grid.twins.places import PLACE_COLUMNS, ItemPlace, levels_in, places_of

ITEM_COLUMNS = ("prompt", "target", "grader")


class Item(NamedTuple):
    """In a crossed grid, the place's family and item are the levels of the two factors."""

    place: ItemPlace
    prompt: str
    target: str
    grader: str  # a built-in one, in place of the study's; or empty


class Items(NamedTuple):
    items: list[Item]
    notes: list[str]


class Crossing(NamedTuple):
    """A crossed grid's two factors, and the prompt for a table that has none."""

    names: Sequence[str]
    targets: Sequence[str]
    levels: Sequence[Mapping[str, str]]  # each with its words in the prompt; empty if the config lists none
    prompt: str


def read_items(path: Path, grader: str, crossing: Crossing | None = None) -> Items:
    """`grader` is the name of the study's, and empty for drawings. Only a built-in one must have targets."""
    if crossing:
        rows = read_rows(path, [*crossing.names, *([] if crossing.prompt else ["prompt"])])
        places, known = _crossed_places(rows, crossing), [*crossing.names]
    else:
        rows = read_rows(path, ["family", "item", "famous", "prompt"])
        places, known = places_of(rows), [*PLACE_COLUMNS]
        refuse_duplicates(rows, ["family", "item", "famous"])
        _refuse_lone_items(rows, places)
    items = [
        Item(place, _prompt(row, place, crossing), row["target"].strip(), _own_grader(row, grader))
        for row, place in zip(rows, places, strict=True)
    ]
    _refuse_repeated_prompts(rows, items, within_family=not crossing)
    return Items(items, unused_columns(rows, [*known, *(ITEM_COLUMNS if grader else ["prompt"])]))


def _prompt(row: Row, place: ItemPlace, crossing: Crossing | None) -> str:
    if prompt := row["prompt"].strip():
        return prompt
    if not crossing or not crossing.prompt:
        raise row.error("prompt is empty. Fill it in, or delete the row.")
    words = zip(crossing.names, crossing.levels, place[:2], strict=True)
    return fill(crossing.prompt, {name: texts.get(level) or level for name, texts, level in words})


def _own_grader(row: Row, grader: str) -> str:
    own = folded(row["grader"]) if grader else ""
    if own and own not in PLAIN:
        raise row.error(f"grader is {own[:60]!r}. Leave it empty, or write one of: {', '.join(PLAIN)}.")
    if (own or grader) in PLAIN:
        if "target" not in row:
            raise StudyError(
                f"{row.path}: there is no column target, which the grader {own or grader} needs."
            )
        if fault := target_fault(own or grader, row["target"].strip()):
            raise row.error(f"target is {row['target'].strip()[:60]!r}, but {fault.rstrip('.')}.")
    return own


def _crossed_places(rows: Sequence[Row], crossing: Crossing) -> list[ItemPlace]:
    refuse_duplicates(rows, crossing.names)
    columns = [levels_in(rows, *factor) for factor in zip(*crossing[:3], strict=True)]
    places = [ItemPlace(a, b, [a, b] == [*crossing.targets], None) for a, b in zip(*columns, strict=True)]
    if not any(place.famous for place in places):
        wanted = " and ".join(f"the {n} {t!r}" for n, t in zip(crossing.names, crossing.targets, strict=True))
        raise StudyError(f"{rows[0].path}: no row has {wanted}, which grid.factors gives as the targets.")
    return places


def _refuse_lone_items(rows: Sequence[Row], places: Collection[ItemPlace]) -> None:
    """Their answers would be paid for and never used."""
    seeded = {place.family for place in places if place.is_seed}
    twinned = {place.family for place in places if not place.is_seed}
    for row, place in zip(rows, places, strict=True):
        if place.family not in twinned:
            raise row.error(f"the family {place.family!r} has no twin. Add one, or delete the row.")
        if place.family not in seeded:
            raise row.error(
                f"the family {place.family!r} has no famous item. Set `famous` to true on one or, for a "
                "control family, name on its seed the famous family that it stands in for, under "
                "`control_for`."
            )


def _refuse_repeated_prompts(rows: Sequence[Row], items: Sequence[Item], within_family: bool) -> None:
    first: dict[tuple[str, str], Row] = {}
    for row, item in zip(rows, items, strict=True):
        earlier = first.setdefault((item.place.family if within_family else "", item.prompt), row)
        if earlier is not row:
            raise row.error(
                f"its prompt is that of {earlier.place}, so the same answers would count twice. "
                "Reword or delete one of them."
            )
