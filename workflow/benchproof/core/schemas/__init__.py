"""Every table's columns, declared once in the YAML files here. Reading, writing and the reference follow.

A line under `columns` gives one or more names, their kind and, after a comma, their meaning.
A name in braces stands for one of the user's own, such as a factor's.
`like` names another table with the same columns.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import yaml

from benchproof.core.text import fill
from benchproof.paths import KEPT

KINDS = {"text": str, "count": int, "number": float, "flag": bool}


@dataclass(frozen=True)
class Schema:
    name: str  # its path under results/<study>/, without .csv
    row: str
    columns: Mapping[str, str]
    also: Sequence[str] = ()  # patterns for other files with these columns
    always: bool = False  # whether it has rows in every study that makes it

    def types(self, **names: str) -> dict[str, type]:
        return {
            fill(name, names): KINDS[about.partition(",")[0]]
            for group, about in self.columns.items()
            for name in group.split()
        }


@cache
def schemas() -> dict[str, Schema]:
    files = sorted(Path(__file__).parent.glob("*.yaml"))
    declared = (yaml.load(file.read_bytes(), yaml.CSafeLoader) for file in files)
    tables = {name: fields for file in declared for name, fields in file.items()}
    for fields in tables.values():
        if "like" in fields:
            fields["columns"] = tables[fields.pop("like")]["columns"]
    return {name: Schema(name, **fields) for name, fields in tables.items()}


@cache
def schema_at(path: str) -> Schema | None:
    """Of the table at this path under results/<study>/."""
    name, _, suffix = path.removeprefix(f"{KEPT}/").rpartition(".")
    matching = (s for s in schemas().values() if any(fnmatchcase(name, each) for each in [s.name, *s.also]))
    return next(matching, None) if suffix in ("csv", "table") else None
