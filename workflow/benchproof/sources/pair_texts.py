"""The text of a few pairs, fetched from the logs, since a million battles fit in memory only without it."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import filterfalse, islice, pairwise
from pathlib import Path
from typing import Any

import polars as pl

from benchproof.core.data import Data
from benchproof.core.errors import StudyError
from benchproof.core.secrets import Secrets
from benchproof.core.text import whole_characters
from benchproof.files.unpacking import unpacked
from benchproof.sources import table
from benchproof.sources.cells import mapped
from benchproof.sources.finding import suffix_of
from benchproof.sources.formats import format_of
from benchproof.sources.frames import PLACE, Shown, place_of
from benchproof.sources.log import MISSHAPEN, Log, Reading, Record
from benchproof.sources.recognising import candidates


def texts_of(data: Data, battles: pl.DataFrame) -> list[Shown | None]:
    """For each of these battles. None where its log has no text, or no longer the text that was audited."""
    reading = Reading(columns=data.origin.get("columns", {}))
    paths = [path for path in map(Path, data.origin.get("logs", [])) if path.exists()]
    found: dict[tuple[str | int | None, ...], Shown | None] = {}
    for log in candidates(paths, reading):
        name = reading.secrets.text(log.name)
        if wanted := set(battles.filter(file=name)["record"]):
            with suppress(StudyError, *MISSHAPEN):
                found |= {(name, *place_of(number, shown)): shown for number, shown in _fetch(log, wanted)}
    return [_hidden(found.get(place), reading.secrets) for place in battles.select("file", *PLACE).rows()]


def _fetch(log: Log, wanted: set[int]) -> Iterator[tuple[int, Shown | None]]:
    known = format_of(log) or table.FORMAT
    if known is table.FORMAT:
        rows = mapped(log, table.sheet_in(log)).frame
        return ((number, known.shown(rows.row(number - 1, named=True))) for number in wanted)
    return ((number, known.shown(record)) for number, record in _records(log, wanted))


def _records(log: Log, wanted: set[int]) -> Iterator[tuple[int, Record]]:
    if suffix_of(log.path) != ".jsonl":
        yield from _at(log.values(), wanted)
        return
    with unpacked(log.path) as stream:  # Counting lines is far quicker than parsing them.
        yield from ((n, json.loads(line)) for n, line in _at(filterfalse(bytes.isspace, stream), wanted))


def _at(values: Iterator[Any], wanted: set[int]) -> Iterator[tuple[int, Any]]:
    for last, number in pairwise([0, *sorted(wanted)]):
        yield from ((number, each) for each in islice(values, number - last - 1, number - last))


def _hidden(shown: Shown | None, secrets: Secrets) -> Shown | None:
    if not shown:
        return None
    prompt, a, b, *replies = (secrets.text(whole_characters(text)) for text in (*shown[:3], *shown.replies))
    return Shown(prompt, a, b, replies)
