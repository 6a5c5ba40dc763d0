"""Load a suite of items, and choose the part that a study uses."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from benchproof.core.errors import StudyError
from benchproof.director.film.items import TASKS
from benchproof.director.film.loading import film_items, refuse_uneven_pairs
from benchproof.director.film.prompts import prompt_files
from benchproof.director.item_files import checks_in, document, read_entries
from benchproof.director.items import Item
from benchproof.director.own_items import OwnItem
from benchproof.graders.config import PythonFunction, code_files

MAX_ITEMS = 20_000


class Dependencies(NamedTuple):
    """What local files of items refer to, so that the workflow notices an edit to any of it."""

    watched: list[Path]  # pictures and templates
    functions: dict[str, PythonFunction]  # by their names as graders

    @property
    def code(self) -> list[Path]:
        return sorted({file for function in self.functions.values() for file in code_files(function)})


def load(files: Sequence[Path], answer_key: Path | None = None) -> list[Item]:
    key = document(answer_key) if answer_key else {}
    if not isinstance(key, dict) or not all(isinstance(entry, dict) for entry in key.values()):
        raise StudyError(f"{answer_key}: an answer key maps each item's id to its correct_verdict and codes.")
    items = [item for file in files for item in _read(file, key)]
    if len(items) > MAX_ITEMS:
        raise StudyError(f"director.items: the suite has {len(items):,} items; the limit is {MAX_ITEMS:,}.")
    if repeated := [name for name, n in Counter(item.id.casefold() for item in items).items() if n > 1]:
        raise StudyError(f"{', '.join(map(str, files))}: more than one item has the id '{repeated[0]}'.")
    refuse_uneven_pairs(items)
    return items


def select(items: Sequence[Item], tasks: Sequence[str] | None, per_task: int | None) -> list[Item]:
    """The first items of each task. The two of a pair count as one, so that they stay together."""
    present = list(dict.fromkeys(item.task for item in items))
    if unknown := [task for task in tasks or [] if task not in (*TASKS, *present)]:
        raise StudyError(f"director.tasks names {unknown[0]}, but the items' tasks are {', '.join(present)}.")
    units: dict[str, dict[str, int]] = {task: {} for task in tasks or present}
    chosen = []
    for item in items:
        if (seen := units.get(item.task)) is not None:
            place = seen.setdefault(getattr(item, "pair", None) or item.id, len(seen))
            if per_task is None or place < per_task:
                chosen.append(item)
    if not chosen:
        raise StudyError(f"director.tasks asks for {', '.join(units)}, and the suite has no such item.")
    return chosen


def dependencies(sources: Sequence[Path | str]) -> Dependencies:
    entries = [(file, entry) for file in sources if isinstance(file, Path) for entry in read_entries(file)]
    files = [file.parent / str(entry["picture"]).strip() for file, entry in entries if entry.get("picture")]
    files += prompt_files()
    functions: dict[str, PythonFunction] = {}
    named = ((file, check.python or "") for file, entry in entries for check in checks_in([entry], "python"))
    for file, written in dict.fromkeys(named):
        try:
            function = PythonFunction(python=str(file.parent / written))
        except ValidationError as error:
            raise StudyError(f"{file}, python: {written}: {_faults(error, skipped=0)}.") from None
        if functions.setdefault(function.label, function).file.resolve() != function.file.resolve():
            raise StudyError(f"{file}: two Python checks are called {function.label}. Rename one's file.")
    return Dependencies(sorted({file for file in files if file.is_file()}), functions)


def _read(file: Path, key: Mapping[str, Any]) -> list[Item]:
    items: list[Item] = []
    for number, entry in enumerate(read_entries(file), 1):
        place = f"{file}, item {number} ({entry.get('id', 'no id')})"
        task = str(entry.get("task")).strip().lower().replace(" ", "_")
        try:
            if task in TASKS:
                items += film_items(entry | {"task": task}, key, file.parent)
            elif "checks" in entry:
                items.append(OwnItem.model_validate(entry))
            else:
                raise ValueError(
                    f"it needs a list of `checks`, or else its task must be one of {', '.join(TASKS)}"
                )
        except ValidationError as error:
            raise StudyError(f"{place}: {_faults(error, skipped=int(task in TASKS))}.") from error
        except ValueError as error:
            raise StudyError(f"{place}: {error}.") from error
    return items


def _faults(error: ValidationError, skipped: int) -> str:
    def place(steps: Sequence[int | str]) -> str:
        return re.sub(r"^checks\.(\d+)", lambda n: f"check {int(n[1]) + 1}", ".".join(map(str, steps)))

    faults = (f"{place(e['loc'][skipped:])}: {e['msg']}".removeprefix(": ") for e in error.errors()[:5])
    return "; ".join(faults).replace("Value error, ", "")
