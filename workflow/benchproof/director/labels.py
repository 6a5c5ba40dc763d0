"""Checks whose right ruling is known, against which the scorers are audited."""

from pathlib import Path
from typing import NamedTuple

from benchproof.director.answers import MAX_CHARACTERS
from benchproof.director.rulings import question
from benchproof.files.rows import TRUTHS, Row, column_name, refuse_duplicates
from benchproof.graders.protocol import Question
from benchproof.sources.given import rows_of

KINDS = ("no_on_screen_text", "mentions", "conveys", "avoids", "criterion")
EXPECTED = TRUTHS | {"pass": True, "fail": False}


class Labelled(NamedTuple):
    id: str
    question: Question
    expected: float
    # The type of case. It can give the label away, so no scorer sees it.
    kind: str
    simulated: bool = False


def read_labels(path: Path | None) -> list[Labelled]:
    rows = rows_of("director_labelled_checks", path) if path else []
    refuse_duplicates([row for row in rows if row["id"].strip()], ["id"])
    # A row that is there twice is no more evidence than one.
    found: dict[tuple[Question, float], Labelled] = {}
    for row in rows:
        case = _question(row), _expected(row)
        found.setdefault(case, Labelled(row["id"].strip() or row.place, *case, row["kind"], row.simulated))
    return [*found.values()]


def _question(row: Row) -> Question:
    kind, text = column_name(row["check"]), row["text"].strip()
    if kind not in KINDS:
        raise row.error(f"check is {row['check'][:60]!r}. Write one of: {', '.join(KINDS)}.")
    if not 0 < len(text) <= MAX_CHARACTERS:
        raise row.error(f"text must hold from 1 to {MAX_CHARACTERS:,} characters.")
    return question(kind, None if kind == "no_on_screen_text" else row.name("target"), text)


def _expected(row: Row) -> float:
    if (label := row["expected"].strip().casefold()) not in EXPECTED:
        raise row.error(f"expected is {label[:60]!r}. Write pass or fail.")
    return float(EXPECTED[label])
