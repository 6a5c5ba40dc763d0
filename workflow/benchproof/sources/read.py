"""The one import step: files, folders and data frames of any known format, as the core tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchproof.core.data import Data
from benchproof.core.errors import StudyError
from benchproof.core.text import printable
from benchproof.files.core_tables import load_data
from benchproof.files.sheets import sheet_of
from benchproof.sources import table
from benchproof.sources.account import gaps_in, notes_on
from benchproof.sources.battles import battles_of, take_as_labels
from benchproof.sources.columns import checked_columns
from benchproof.sources.finding import imported, portable
from benchproof.sources.labels import read_labels
from benchproof.sources.log import Log, Reading, naming_faults
from benchproof.sources.recognising import Recognised, read_all
from benchproof.sources.score_runs import with_tables
from benchproof.sources.tables import tables_of

Source = Path | Any  # or a data frame


def read_logs(
    sources: Sequence[Source], labels: Source | None = None, columns: Mapping[str, str] | None = None
) -> Data:
    """People's votes among the logs are the labels, unless `labels` names others."""
    given = [*sources, *([] if labels is None else [labels])]
    if folder := next(filter(None, (imported(each) for each in given if isinstance(each, Path))), None):
        if len(given) > 1:
            raise StudyError(
                f"{folder}: it holds logs that were imported already, so name nothing beside it."
            )
        return load_data(folder)
    reading = Reading(columns=checked_columns(columns or {}))
    try:
        data = _read(sources, labels, reading)
    except StudyError as error:
        raise type(error)(reading.secrets.text(str(error))) from None
    if sources and not (data.verdicts.height or data.runs.height or data.gaps):
        place = reading.secrets.text(str(sources[0]) if isinstance(sources[0], Path) else "The table")
        raise StudyError(f"{place}: the logs hold no verdict or answer to audit. {' '.join(data.notes)}")
    return data


def import_logs(logs: list[Path], labels: list[Path], columns: Mapping[str, str]) -> Data:
    return read_logs(logs, labels[0] if labels else None, columns)


def add_labels(data: Data, labels: Source, reading: Reading | None = None) -> Data:
    """On single answers."""
    log = _log_of(labels, "labels", reading or Reading())
    if isinstance(labels, Path) and not labels.is_file():
        raise StudyError(f"{labels}: there is no such file.")
    with naming_faults(log.path):
        data = read_labels(data, log, table.sheet_in(log) if isinstance(labels, Path) else sheet_of(labels))
    return replace(data, notes=[*data.notes, *log.notes], simulated=data.simulated or log.simulated)


def _read(sources: Sequence[Source], labels: Source | None, reading: Reading) -> Data:
    paths, file = (
        [each for each in sources if isinstance(each, Path)],
        labels if isinstance(labels, Path) else None,
    )
    found = read_all(paths, reading, but=file) if paths else Recognised()
    frames = [each for each in sources if not isinstance(each, Path)]
    found.logs += [
        _read_frame(each, f"table {n}" if frames[1:] else "table", reading)
        for n, each in enumerate(frames, 1)
    ]
    data = with_tables(tables_of(found.logs, reading.secrets), found.logs, reading.secrets)
    votes: list[Log] = []
    if labels is not None and data.runs.height and not any(log.battles.height for log in found.logs):
        data = add_labels(data, labels, reading)
    elif labels is not None:
        own = Reading(reading.secrets)
        votes = (
            read_all([file], own, holds_labels=True).logs
            if file
            else [_read_frame(labels, "labels", own, True)]
        )
        take_as_labels(votes, file or Path("labels"))
    battles = battles_of(found.logs, votes, reading.secrets)
    notes, gaps = (
        [*dict.fromkeys(printable(reading.secrets.text(each)) for each in sentences)]
        for sentences in ([*notes_on(found, votes), *data.notes], gaps_in(found, votes, data.runs))
    )
    simulated = data.simulated or any(log.simulated for log in [*found.logs, *votes])
    origin = {"logs": [*map(str, paths)], "columns": dict(reading.columns)} if battles["file"].count() else {}
    return replace(data, battles=battles, notes=notes, gaps=gaps, simulated=simulated, origin=origin)


def _log_of(source: Source, name: str, reading: Reading) -> Log:
    path = source if isinstance(source, Path) else Path(name)
    return Log(path, portable(path.name), reading, is_named=True, tool=table.FORMAT.tool)


def _read_frame(frame: Any, name: str, reading: Reading, holds_labels: bool = False) -> Log:
    log = replace(_log_of(frame, name, reading), holds_labels=holds_labels)
    table.read_table(log, sheet_of(frame))
    return log
