"""A table of verdicts as a frame of text, with its columns under the names that benchproof uses."""

import csv
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl

from benchproof.core.errors import StudyError
from benchproof.files.formulas import DEFUSED
from benchproof.files.reader import SEPARATORS, read_rows
from benchproof.files.rows import column_name
from benchproof.files.text import MAX_BYTES, check_size
from benchproof.sources.frames import frame_of
from benchproof.sources.unpacking import unpacked

# Other headings for a column, the likeliest first.
HEADINGS = {
    "question": (
        "question_id",
        "question",
        "pair",
        "pair_id",
        "prompt_id",
        "item",
        "prompt",
        "instruction",
        "num",
        "id",
    ),
    "model_a": ("model_a", "model_1", "modela", "model1"),
    "model_b": ("model_b", "model_2", "modelb", "model2"),
    "winner": ("winner", "verdict", "vote"),
    "judge": ("judge", "judge_model", "rater", "annotator"),
    "response_a": ("response_a", "answer_a", "output_a", "response_1", "answer_1", "output_1"),
    "response_b": ("response_b", "answer_b", "output_b", "response_2", "answer_2", "output_2"),
}


class NoTableError(StudyError):
    """The file is no table of verdicts, though it may be a good table of something else."""


class Sheet(NamedTuple):
    frame: pl.DataFrame  # An empty cell is null.
    place: Callable[[int], str]  # of a row, in the file


def renaming(columns: Iterable[str]) -> dict[str, str]:
    """Other columns keep their spelling, since one may be a judge's name."""
    spelt = {column_name(column): column for column in columns}
    found = {
        name: next((spelt[each] for each in others if each in spelt), None)
        for name, others in HEADINGS.items()
    }
    chosen = {column: name for name, column in found.items() if column is not None}
    taken = {column: f"{column} (text)" for key, column in spelt.items() if key in chosen.values()}
    return taken | chosen


def names_all(columns: Iterable[str], needed: Iterable[str]) -> bool:
    return set(needed) <= set(renaming(columns).values())


def cells_in(path: Path, needed: list[str]) -> Sheet:
    """A table that a program wrote may have a million rows, which only polars reads quickly."""
    if (frame := _as_programs_write(path, needed)) is not None:
        return Sheet(frame, lambda row: f"row {row + 2}")
    if path.suffix.lower() == ".gz":
        raise NoTableError(f"{path}: it is not a UTF-8 table whose first row names {' and '.join(needed)}.")
    try:
        rows = read_rows(path, [HEADINGS[name] for name in needed])
    except StudyError as error:
        raise (NoTableError(error) if "no header row" in str(error) else error) from None
    frame = frame_of((row.cells for row in rows), dict.fromkeys(filter(None, rows[0].cells), str))
    return Sheet(frame, lambda row: rows[row].place)


def _as_programs_write(path: Path, needed: list[str]) -> pl.DataFrame | None:
    with unpacked(path) as stream, suppress(pl.exceptions.PolarsError, UnicodeDecodeError, csv.Error):
        first = stream.readline(2**16)
        for separator in SEPARATORS:
            header = next(csv.reader([first.decode("utf-8-sig")], delimiter=separator), [])
            if names_all(header, needed) and len(set(map(column_name, header))) == len(header):
                data = first + stream.read(MAX_BYTES)
                check_size(path, len(data))
                if f'{separator} "'.encode() in data and f"{separator} ".encode() in first:
                    return None  # typed by hand, with a space before each quote
                frame = pl.read_csv(data, separator=separator, infer_schema=False)
                defused = [column.name for column in frame if column.str.starts_with("'").any()]
                return frame.with_columns(pl.col(name).str.replace(DEFUSED.pattern, "$1") for name in defused)
    return None
