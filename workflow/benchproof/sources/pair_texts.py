"""The text of a few pairs, fetched from the logs, since a million battles fit in memory only without it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchproof.core.data import Data
from benchproof.core.errors import StudyError
from benchproof.core.secrets import Secrets
from benchproof.core.text import whole_characters
from benchproof.files.streaming import values_at
from benchproof.sources import arena, table
from benchproof.sources.cells import mapped
from benchproof.sources.formats import format_of
from benchproof.sources.frames import PLACE, Shown, checksum, place_of
from benchproof.sources.hiding import distinct
from benchproof.sources.log import MISSHAPEN, ImportState, Log

SPAN = ["start", "size", "checksum"]


def note_origin(logs: Sequence[Log], state: ImportState) -> dict[str, Any]:
    """Give each battle that has text the name of its file. Returns what `texts_of` needs to find it."""
    logs = [log for log in logs if log.battles["record"].count()]
    paths, spans = {}, []
    for number, name in distinct({n: state.secrets.text(log.name) for n, log in enumerate(logs)}).items():
        log = logs[number]
        paths[name] = str(log.path)
        log.battles = log.battles.with_columns(file=pl.when(pl.col("record") > 0).then(pl.lit(name)))
        own = pl.DataFrame(np.reshape(log.spans, (-1, len(SPAN))), SPAN, orient="row")
        spans.append(own.with_columns(file=pl.lit(name), record=pl.int_range(1, pl.len() + 1)))
    return {"paths": paths, "columns": dict(state.columns), "spans": pl.concat(spans)} if logs else {}


def texts_of(data: Data, battles: pl.DataFrame) -> list[Shown | None]:
    """For each of these battles. None where its log has no text, or no longer the text that was audited."""
    if not data.origin:
        return [None] * battles.height
    state, found = ImportState(columns=data.origin["columns"]), {}
    wanted = data.origin["spans"].join(battles, ["file", "record"], "semi").sort("record")
    for (name,), spans in wanted.group_by("file"):
        log = Log(Path(data.origin["paths"][name]), name, state, is_named=True)
        with suppress(StudyError, OSError, *MISSHAPEN):
            for record, shown in zip(spans["record"], _fetch(log, spans), strict=True):
                found[name, *place_of(record, shown)] = shown
    return [_hidden(found.get(place), state.secrets) for place in battles.select("file", *PLACE).rows()]


def _fetch(log: Log, spans: pl.DataFrame) -> Iterator[Shown | None]:
    known = format_of(log) or table.FORMAT
    if spans["size"].sum():
        records = [record or {} for record in values_at(log.path, spans[SPAN].rows())]
        if known is table.FORMAT or (known is arena.FORMAT and "response_a" in log.state.columns):
            records = mapped(log, table.sheet_of_records(log, records)).frame.to_dicts()
        yield from (known.shown(record) if record else None for record in records)
        return
    rows = mapped(log, table.sheet_in(log)).frame
    for record, of_prompt in spans["record", "checksum"].rows():
        shown = known.shown(rows.row(record - 1, named=True)) if record <= rows.height else None
        yield shown if shown and checksum(shown.prompt) == of_prompt else None


def _hidden(shown: Shown | None, secrets: Secrets) -> Shown | None:
    if not shown:
        return None
    prompt, a, b, *replies = (secrets.text(whole_characters(text)) for text in (*shown[:3], *shown.replies))
    return Shown(prompt, a, b, replies)
