"""Load a suite of items from YAML or JSON, and choose the part that a study uses."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from benchproof.core.errors import StudyError
from benchproof.director.item_text import declare
from benchproof.director.items import ITEM, TASKS, Frame, Item
from benchproof.files.text import read_text
from benchproof.paths import resource

MAX_FILE_BYTES = 20_000_000
MAX_ITEMS = 5000


def load(files: Sequence[Path], answer_key: Path | None = None) -> list[Item]:
    key = _document(answer_key) if answer_key else {}
    if not isinstance(key, dict) or not all(isinstance(entry, dict) for entry in key.values()):
        raise StudyError(f"{answer_key}: an answer key maps each item's id to its correct_verdict and codes.")
    items = [item for file in files for item in _read(file, key)]
    if len(items) > MAX_ITEMS:
        raise StudyError(f"director.items: the suite has {len(items):,} items; the limit is {MAX_ITEMS:,}.")
    if repeated := [name for name, n in Counter(item.id.casefold() for item in items).items() if n > 1]:
        raise StudyError(f"{', '.join(map(str, files))}: more than one item has the id '{repeated[0]}'.")
    pairs: dict[tuple[str, str], list[str]] = {}
    for item in items:
        if isinstance(item, Frame) and item.pair:
            pairs.setdefault((item.task, item.pair), []).append(item.verdict)
    for (_, pair), verdicts in pairs.items():
        if len(set(verdicts)) < len(verdicts):
            raise StudyError(f"The pair '{pair}' takes one PASS and one FAIL, but has {', '.join(verdicts)}.")
    return items


def select(items: Sequence[Item], tasks: Collection[str], per_task: int | None) -> list[Item]:
    """The first items of each task. A decoy and its twin count as one, so that they stay together."""
    units: dict[str, dict[str, int]] = {task: {} for task in tasks}
    chosen = []
    for item in items:
        if (seen := units.get(item.task)) is not None:
            place = seen.setdefault((isinstance(item, Frame) and item.pair) or item.id, len(seen))
            if per_task is None or place < per_task:
                chosen.append(item)
    if not chosen:
        raise StudyError(f"director.tasks asks for {', '.join(tasks)}, and the suite has no such item.")
    return chosen


def dependencies(sources: Sequence[Path | str]) -> list[Path]:
    """The pictures that local files name, and the templates, so that the workflow notices an edit to one."""
    entries = [
        (file.parent, entry) for file in sources if isinstance(file, Path) for entry in read_entries(file)
    ]
    files = [folder / str(entry["picture"]).strip() for folder, entry in entries if entry.get("picture")]
    files += [
        resource("director/constraints.yaml"),
        *(resource(f"director/prompts/{n}.txt") for n in ("promptcraft", "shotlist", "qc")),
    ]
    return sorted({file for file in files if file.is_file()})


def _document(file: Path) -> Any:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise StudyError(f"{file} is larger than {MAX_FILE_BYTES // 10**6} MB. Split it into several.")
        text = read_text(file)
        return json.loads(text) if file.suffix.lower() == ".json" else yaml.safe_load(text)
    except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
        raise StudyError(f"{file} cannot be read: {error}") from error


def read_entries(file: Path) -> list[dict[str, Any]]:
    entries = _document(file)
    if isinstance(entries, dict):
        entries = entries.get("items")
    if not (isinstance(entries, list) and entries and all(isinstance(entry, dict) for entry in entries)):
        raise StudyError(f"{file} must hold a list of items, each with an id and a task.")
    return [{str(name).strip().lower(): value for name, value in entry.items()} for entry in entries]


def _read(file: Path, key: Mapping[str, Any]) -> list[Item]:
    items: list[Item] = []
    for number, entry in enumerate(read_entries(file), 1):
        place = f"{file}, item {number} ({entry.get('id', 'no id')})"
        try:
            item = ITEM.validate_python(_declared(entry, key))
            items += _presentations(item, file.parent) if isinstance(item, Frame) else [item]
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc'][1:])) or 'item'}: {e['msg']}" for e in error.errors())
            raise StudyError(f"{place}: {'; '.join(faults).replace('Value error, ', '')}.") from error
        except ValueError as error:
            raise StudyError(f"{place}: {error}.") from error
    return items


def _declared(fields: dict[str, Any], key: Mapping[str, Any]) -> dict[str, Any]:
    fields["task"] = task = str(fields.get("task")).strip().lower().replace(" ", "_")
    if task not in TASKS:
        raise ValueError(f"its task must be one of {', '.join(TASKS)}")
    if fields.keys() & {"brief", "beat", "verdict"} or "prompt" not in fields:
        return fields
    item_id = str(fields.get("id"))
    return declare(item_id, task, str(fields["prompt"]), key.get(item_id, {})) | fields


def _presentations(frame: Frame, folder: Path) -> list[Item]:
    """A frame with both a description and a picture is asked twice, once with each."""
    if not frame.picture:
        return [frame]
    if not (picture := folder / frame.picture).is_file():
        raise ValueError(f"its picture {picture} does not exist")
    pixels = frame.model_copy(update={"task": "qc_pixels", "picture": str(picture), "description": None})
    if frame.task == "qc_pixels" or not frame.description:
        return [pixels]
    if frame.prompt:
        raise ValueError("one prompt cannot serve both a description and a picture; make it two items")
    return [
        frame.model_copy(update={"picture": None}),
        pixels.model_copy(update={"id": f"{frame.id}.pixels"}),
    ]
