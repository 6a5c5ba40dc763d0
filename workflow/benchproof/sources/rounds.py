"""The rounds of `benchproof label`, read back: each round's key, and every filled sheet beside it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from benchproof.core.errors import StudyError
from benchproof.core.records import read_json
from benchproof.core.text import folded
from benchproof.core.wording import listed
from benchproof.files.reader import read_rows
from benchproof.files.rows import Row, unused_columns
from benchproof.paths import ROUND_KEY
from benchproof.sources.finding import TABLES

FORMAT = 1
SKIP, UNNAMED = "skip", "the labeller"
SHEET_COLUMNS = ("id", "prompt", "answer", "answer_a", "answer_b", "target", "rubric", "question", "choices")
# Words in a file's name that mark a later copy of a sheet, and all those that are no person's name.
_WORD = r"(?i:(?<![^\W_])(?:{})(?![^\W_]))"
CORRECTED = re.compile(_WORD.format("correct(?:ed|ions?)|fix(?:ed|es)?|final|revised"))
VERSION = re.compile(_WORD.format(r"v(\d{1,3})"))
OF_ANY_SHEET = _WORD.format(r"round[-_ ]?\d+|labels|label+ed|filled|done|copy(?: of| \d+)?")
NO_NAME = re.compile("|".join([CORRECTED.pattern, VERSION.pattern, OF_ANY_SHEET, r"\(\d+\)"]))
# Other spellings of each choice.
SPELLINGS = {
    "a": ("answer a", "answer_a", "left"),
    "b": ("answer b", "answer_b", "right"),
    "tie": ("t", "equal", "both", "neither"),
    "pass": ("p", "yes", "y", "true", "1", "correct", "right", "passed"),
    "fail": ("f", "no", "n", "false", "0", "incorrect", "wrong", "failed"),
    "right": ("r", "yes", "y", "true", "1", "correct"),
    "wrong": ("w", "no", "n", "false", "0", "incorrect", "broken"),
    "skip": ("s", "skipped"),
}


Sheet = list[tuple[str, str, str]]  # of id, rater and choice


@dataclass(frozen=True)
class Draw:
    """What one row of a sheet is about. The labeller never sees this."""

    id: str  # Answers that are the same word for word share one.
    topic: str
    kind: Literal["answer", "pair", "item"]
    about: dict[str, Any]  # its key in the core tables, and a checksum of the text that was shown
    scores: dict[str, float]  # by choice
    size: float = 1  # A pair's chance to be drawn is this times the greatest `reach` since, or else 1.


@dataclass(frozen=True)
class Round:
    number: int
    draws: list[Draw]
    decided: dict[str, list[str]]  # by topic, the questions that were so already
    reach: float | None = None
    format: int = FORMAT


@dataclass
class Sheets:
    rounds: list[Round] = field(default_factory=list)
    labels: dict[str, dict[str, str]] = field(default_factory=dict)  # by id and then by rater, with skips
    notes: list[str] = field(default_factory=list)

    def given(self, draw: Draw) -> dict[str, float]:
        choices = self.labels.get(draw.id, {})
        return {rater: draw.scores[choice] for rater, choice in choices.items() if choice != SKIP}


def read_sheets(files: Sequence[Path]) -> Sheets:
    found = Sheets(sorted((_round(file) for file in files if file.match(ROUND_KEY)), key=lambda r: r.number))
    draws = {draw.id: draw for each in found.rounds for draw in each.draws}
    others = [file for file in files if not file.match(ROUND_KEY)]
    named = (file for file in others if file.suffix.lower() in TABLES or file.name.startswith("round"))
    tables = [*filter(Path.is_file, named)]
    found.notes += [f"{file.name} is no sheet, and was not read." for file in others if file not in tables]
    sheets = _with_author({file: [*_filled(file, draws, found.notes)] for file in tables})
    for file in sorted(sheets, key=lambda file: _lateness(file, len(sheets[file]))):
        is_correction = CORRECTED.search(file.stem)  # It may well agree with another labeller.
        for label, rater, choice in _with_name(sheets[file], [] if is_correction else [*sheets.values()]):
            earlier = found.labels.setdefault(label, {})
            if rater == UNNAMED and len(earlier) == 1 and is_correction:
                (rater,) = earlier
            if earlier.get(rater, choice) not in (choice, SKIP):
                found.notes.append(f"Where two sheets of {rater} differ, {file.name} is followed.")
            earlier[rater] = choice
    return found


def _lateness(file: Path, rows: int) -> tuple[Any, ...]:
    """By a sheet's name, or else by how full it is. A file's date is lost in git and in an archive."""
    marks, version = [*map(str.lower, CORRECTED.findall(file.stem))], VERSION.search(file.stem)
    number = int(version[1]) if version else 1
    return bool({*marks} - {"final"}), bool(marks), number, rows, len(file.name), file.name


def _with_author(sheets: dict[Path, Sheet]) -> dict[Path, Sheet]:
    """A name that is only on a few corrections, if there is just one, is that of the sheet which had none."""
    first = {rater for file in sheets if not _lateness(file, 0)[0] for _, rater, _ in sheets[file]}
    rows = Counter(rater for sheet in sheets.values() for _, rater, _ in sheet)
    if len(new := rows.keys() - first) != 1 or 2 * rows[min(new)] > rows[UNNAMED]:
        return sheets
    return {
        file: [(label, UNNAMED if rater in new else rater, choice) for label, rater, choice in sheet]
        for file, sheet in sheets.items()
    }


def _with_name(sheet: Sheet, others: Sequence[Sheet]) -> Sheet:
    """A sheet that was saved with no name, or again as "ann 2", must not count as a second person's."""
    if len(names := {rater for _, rater, _ in sheet}) != 1:
        return sheet
    (name,), choices = names, {(label, choice) for label, _, choice in sheet}
    for other in others:
        same = Counter(rater for label, rater, choice in other if (label, choice) in choices)
        like = (each for each in same if each != UNNAMED and (name == UNNAMED or name.startswith(f"{each} ")))
        for rater in (each for each in like if same[each] >= 0.98 * len(choices)):
            return [(label, rater, choice) for label, _, choice in sheet]
    return sheet


def _round(file: Path) -> Round:
    try:
        if (saved := read_json(file))["format"] > FORMAT:
            raise StudyError(f"{file}: a newer benchproof wrote it. Upgrade to use these labels.")
        return Round(**saved | {"draws": [Draw(**draw) for draw in saved["draws"]]})
    except (ValueError, KeyError, TypeError):
        raise StudyError(f"{file}: it is not as `benchproof label` wrote it. Restore it.") from None


def _filled(file: Path, draws: dict[str, Draw], notes: list[str]) -> Iterator[tuple[str, str, str]]:
    """A sheet that names no rater is known by what is left of its own name."""
    unnamed = NO_NAME.sub("", file.stem).strip("-_ ") or UNNAMED
    rows = read_rows(file, ["id", "label"])
    notes += unused_columns(rows, [*SHEET_COLUMNS, "label", "note", "rater"])
    for row in rows:
        if not row["label"].strip():
            continue
        if (label := row["id"].strip().lower()) not in draws:
            raise row.error(
                f"no round of this study has the id {label[:40]!r}. If the sheet is another study's, move it "
                "to that study's folder. If a round's key has gone from this one, restore it."
            )
        rater = re.sub(r"[-_ ]+", " ", folded(row["rater"].strip() or unnamed))
        yield label, rater, _choice(row, [*draws[label].scores, SKIP])


def _choice(row: Row, choices: Sequence[str]) -> str:
    typed = re.sub(r"(?<=\d)[.,]0+$", "", folded(row["label"]).strip().rstrip("."))
    if found := [each for each in choices if typed in (each, *SPELLINGS.get(each, ()))]:
        return found[0]
    raise row.error(f"the label is {row['label'][:40]!r}. Write {listed(choices).replace(' and ', ' or ')}.")
