"""A study's items, frozen so that every step asks and grades the same ones."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from benchproof.core.records import read_json, write_json
from benchproof.director.film.items import ITEM, FilmItem
from benchproof.director.own_items import LoggedItem, OwnItem

Item = FilmItem | OwnItem | LoggedItem


def freeze(
    path: Path, items: Iterable[Item], left_out: Iterable[str] = (), notes: Iterable[str] = ()
) -> None:
    frozen = [item.model_dump() for item in items]
    write_json(path, {"items": frozen, "left_out": sorted(left_out), "notes": list(notes)})


def frozen_items(path: Path) -> list[Item]:
    """The items of a study, each with its prompt written out and its picture ready to send."""
    return [*map(_item, read_json(path)["items"])]


def _item(saved: dict[str, Any]) -> Item:
    if "tool" in saved:
        return LoggedItem(**saved)
    return OwnItem(**saved) if "checks" in saved else ITEM.validate_python(saved)
