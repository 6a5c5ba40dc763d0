"""The one import step: files, folders and data frames of any known format, as the core tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchproof.core.data import PERSON, PLAIN_TABLE, SPAN, Data, refuse_corrections
from benchproof.core.errors import StudyError
from benchproof.core.text import printable
from benchproof.files.core_tables import load_data
from benchproof.files.reader import NoHeaderError
from benchproof.files.sheets import sheet_of
from benchproof.sources import table
from benchproof.sources.account import gaps_in, notes_on
from benchproof.sources.battles import battles_of, take_as_labels
from benchproof.sources.columns import checked_columns
from benchproof.sources.finding import imported, portable
from benchproof.sources.labels import read_labels
from benchproof.sources.log import ImportState, Log, naming_faults
from benchproof.sources.pair_texts import note_origin
from benchproof.sources.recognising import read_all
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
            raise StudyError(f"{folder}: it holds logs that are already imported. Name it by itself.")
        return load_data(folder)
    state = ImportState(columns=checked_columns(columns or {}))
    try:
        data = _read(sources, labels, state)
        if PERSON in data.grades["scorer"]:
            refuse_corrections(data.scored, "task", SPAN)
    except StudyError as error:
        raise type(error)(state.secrets.text(str(error))) from None
    if sources and not (data.verdicts.height or data.runs.height or data.gaps):
        place = state.secrets.text(str(sources[0]) if isinstance(sources[0], Path) else "The table")
        raise StudyError(f"{place}: the logs hold no verdict or answer to audit. {' '.join(data.notes)}")
    return data


def import_logs(logs: list[Path], labels: list[Path], columns: Mapping[str, str]) -> Data:
    return read_logs(logs, labels[0] if labels else None, columns)


def add_labels(data: Data, labels: Source, state: ImportState | None = None) -> Data:
    """On single answers."""
    path = labels if isinstance(labels, Path) else Path("labels")
    log = Log(path, portable(path.name), state or ImportState())
    if isinstance(labels, Path) and not labels.is_file():
        raise StudyError(f"{labels}: there is no such file.")
    with naming_faults(log.path):
        data = read_labels(data, log, table.sheet_in(log) if isinstance(labels, Path) else sheet_of(labels))
    return replace(data, notes=[*data.notes, *log.notes], simulated=data.simulated or log.simulated)


def _read(sources: Sequence[Source], labels: Source | None, state: ImportState) -> Data:
    file, secrets = labels if isinstance(labels, Path) else None, state.secrets
    tried = read_all([each for each in sources if isinstance(each, Path)], state, but=file)
    frames = [each for each in sources if not isinstance(each, Path)]
    for number, frame in enumerate(frames, start=1):
        tried.append(_read_frame(frame, f"table {number}" if frames[1:] else "table", state))
    logs, votes = [log for log in tried if log.tool], list[Log]()
    data = with_tables(tables_of(logs, secrets), logs, secrets)
    has_pairs = any(log.battles.height for log in logs)
    if labels is not None and data.runs.height and not (has_pairs and file and file.is_dir()):
        try:
            data, labels = add_labels(data, labels, state), None
        except NoHeaderError:
            if not has_pairs:
                raise
    if labels is not None:
        own = ImportState(secrets)
        votes = read_all([file], own, True) if file else [_read_frame(labels, "labels", own, True)]
        votes = [log for log in votes if log.tool]
        take_as_labels(votes, logs, file or Path("labels"))
    origin = note_origin(logs, state)
    battles = battles_of(logs, votes, secrets)
    notes, gaps = (
        [*dict.fromkeys(printable(secrets.text(each)) for each in sentences)]
        for sentences in ([*notes_on(tried + votes), *data.notes], gaps_in(tried + votes, data.runs))
    )
    simulated = data.simulated or any(log.simulated for log in logs + votes)
    unnamed = [log.battles["judge"].unique() for log in logs if log.names_the_judge]
    data = replace(data, unnamed_judges=[names[0] for names in unnamed if len(names) == 1])
    return replace(data, battles=battles, notes=notes, gaps=gaps, simulated=simulated, origin=origin)


def _read_frame(frame: Any, name: str, state: ImportState, holds_labels: bool = False) -> Log:
    log = Log(Path(name), name, state, holds_labels, tool=PLAIN_TABLE)
    table.read_table(log, sheet_of(frame))
    return log
