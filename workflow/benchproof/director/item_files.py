"""The entries of a file of items: YAML, JSON, or a table with a row for each check."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from benchproof.core.errors import StudyError
from benchproof.core.text import folded
from benchproof.director.own_items import CHECK_KEYS, KINDS, OwnCheck
from benchproof.files.reader import read_rows
from benchproof.files.rows import Row, column_name, unused_columns
from benchproof.files.text import read_text

MAX_FILE_BYTES = 20_000_000
MAX_DEPTH = 20
TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".jsonl", ".ndjson")
COLUMNS = ("id", "item", "task", "prompt", "check", "checks", *CHECK_KEYS)

Fields = dict[str, Any]


class _AsTyped(yaml.CSafeLoader):
    """`equals: no` and `contains: 4.50` are text, not False and 4.5."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, form) for tag, form in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
    }


def document(file: Path) -> Any:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise StudyError(f"{file} is larger than {MAX_FILE_BYTES // 10**6} MB. Split it into several.")
        text = read_text(file)
        if file.suffix.lower() == ".json":
            return json.loads(text, parse_float=str, object_hook=_truths_as_text)
        depth = 0
        for event in yaml.parse(text, _AsTyped):  # Deep nesting would overflow the stack of the loader.
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
        return yaml.load(text, _AsTyped)
    except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
        raise StudyError(f"{file} cannot be read: {error}") from error


def _truths_as_text(fields: Fields) -> Fields:
    return {name: json.dumps(value) if isinstance(value, bool) else value for name, value in fields.items()}


def read_entries(file: Path) -> list[Fields]:
    if file.suffix.lower() in TABLES:
        return _gathered(_rows(file))
    entries = document(file)
    if isinstance(entries, dict):
        entries = entries.get("items")
    if not (isinstance(entries, list) and entries and all(isinstance(entry, dict) for entry in entries)):
        raise StudyError(f"{file} must hold a list of items, each with an id and a task.")
    return [{column_name(str(name)): value for name, value in entry.items()} for entry in entries]


def checks_in(entries: Iterable[Fields], kind: str) -> Iterator[OwnCheck]:
    """Those of one kind. A faulty one is passed over, and reported with its place when the item is read."""
    for entry in entries:
        for check in checks if isinstance(checks := entry.get("checks"), list) else []:
            words = [*check, *check.values()] if isinstance(check, dict) else []
            if any(isinstance(word, str) and word.strip().lower() == kind for word in words):
                with suppress(ValidationError):
                    if (read := OwnCheck.model_validate(check)).kind == kind:
                        yield read


def has_criteria(file: Path) -> bool:
    return any(checks_in(read_entries(file), "criterion"))


def notes_on(file: Path) -> list[str]:
    return unused_columns(_rows(file), COLUMNS) if file.suffix.lower() in TABLES else []


def _rows(file: Path) -> list[Row]:
    return read_rows(file, [("id", "item"), "prompt", (*KINDS, "kind", "checks")])


def _gathered(rows: Iterable[Row]) -> list[Fields]:
    """A later row of an item may leave out its task and prompt and, straight below, its id."""
    entries: dict[str, Fields] = {}
    entry: Fields | None = None
    for row in rows:
        column = "id" if "id" in row else "item"
        if row[column].strip() or row["prompt"].strip() or entry is None:
            entry = entries.setdefault(folded(row.name(column)), {"id": row.name(column), "checks": []})
        for field in ("task", "prompt"):
            if (cell := row[field].strip()) and entry.setdefault(field, cell) != cell:
                raise row.error(f"{entry['id']} has another {field} further up. Give each item its own id.")
        entry["checks"] += _checks(row)
    return list(entries.values())


def _checks(row: Row) -> list[Any]:
    if row["checks"].strip():
        try:
            return [*json.loads(row["checks"], parse_float=str, object_hook=_truths_as_text)]
        except (ValueError, TypeError, RecursionError):
            raise row.error("checks must be a JSON list. Or give each kind of check a column.") from None
    cells = {name: cell for name in CHECK_KEYS if (cell := row[name].strip())}
    if name := cells.get("name", row["check"].strip()):
        cells["name"] = name
    if "weight" in cells:
        cells["weight"] = str(row.number("weight"))
    kinds = [kind for kind in KINDS if kind in cells]
    if not kinds and "kind" not in cells:
        raise row.error(f"it has no check. Fill in one of: {', '.join(KINDS)}.")
    if len(kinds) < 2:
        return [cells]
    shared = {field: cells[field] for field in ("about", "weight") if field in cells}
    target = {"target": cells["target"]} if "target" in cells else {}
    return [
        shared | {"name": f"{name} {kind}".strip(), kind: cells[kind]} | (target if kind == "python" else {})
        for kind in kinds
    ]
