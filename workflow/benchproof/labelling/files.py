"""A round as files: the page and the sheet for the labeller, and the key for benchproof."""

import re
import shutil
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import polars as pl

from benchproof.core.errors import StudyError
from benchproof.core.records import write_atomically, write_json
from benchproof.core.text import shortened
from benchproof.files.tables import defused
from benchproof.labelling.entries import Entry
from benchproof.labelling.page import page
from benchproof.sources.answer_styles import without_letters
from benchproof.sources.rounds import SHEET_COLUMNS, SKIP, Round

LONGEST_CELL = 32_000  # A spreadsheet cuts off what is longer.


def write_round(folder: Path, key: Round, entries: Sequence[Entry], models: Collection[str]) -> None:
    """Ids are random, so in their order any first part is a sample too."""
    name, entries = f"round-{key.number}", [*_blinded(sorted(entries), models)]
    for taken in folder.glob(f"{name}.*"):
        raise StudyError(f"{taken} has no {name}.key.json beside it. Restore that, or move this file away.")
    write_atomically(
        folder / f"{name}.html", page(entries, f"{folder.name}, round {key.number}", name).encode()
    )
    rows = pl.DataFrame([_row(entry, folder, name) for entry in entries], dict.fromkeys(SHEET_COLUMNS, str))
    rows = rows.select(each for each in rows if (each.str.len_chars() > 0).any() or each.name == "prompt")
    sheet = defused(rows).with_columns(label=None, note=None).write_csv(include_bom=True)
    write_atomically(folder / f"{name}.csv", sheet.encode())
    write_json(folder / f"{name}.key.json", asdict(key))


def _blinded(entries: Sequence[Entry], models: Collection[str]) -> Iterator[Entry]:
    """A model may give its own name. A name that could be a plain word is left."""
    names = {each for model in models for each in (model, re.split("/|--", model.partition(" (")[0])[-1])}
    telling = sorted(
        (name for name in names if len(name) > 4 and re.search(r"\D[-\d]", name)), key=len, reverse=True
    )
    pattern = re.compile("|".join(map(re.escape, telling)) or "(?!)", re.IGNORECASE)
    for entry in entries:
        entry = entry._replace(answers=without_letters(entry.answers))
        # Where the prompt or the target has it too, it is the subject and no signature.
        if not pattern.search(f"{entry.prompt} {entry.target}"):
            entry = entry._replace(answers=[pattern.sub("[a model]", each) for each in entry.answers])
        yield entry


def _row(entry: Entry, folder: Path, name: str) -> dict[str, str]:
    """A picture's own path may hold its model's name, so the sheet names a copy."""
    copies = [f"{name}-pictures/{entry.id}{side}.png" for side in ("a", "b")[: len(entry.pictures)]]
    for picture, copy in zip(entry.pictures, copies, strict=True):
        (folder / copy).parent.mkdir(exist_ok=True)
        shutil.copyfile(picture, folder / copy)
    shown = [*entry.answers, *copies]
    cells = dict(zip(["answer_a", "answer_b"] if shown[1:] else ["answer"], shown, strict=False))
    cells |= {"id": entry.id, "prompt": entry.prompt, "target": entry.target, "rubric": entry.rubric}
    cells |= {"question": entry.ask, "choices": " / ".join([*entry.choices, SKIP])}
    return {column: shortened(text, LONGEST_CELL) for column, text in cells.items()}
