"""The one import step: files and folders of any known format, as the core tables."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchproof.core.data import Data
from benchproof.core.errors import StudyError
from benchproof.core.text import printable
from benchproof.files.core_tables import load_data
from benchproof.sources.account import gaps_in, notes_on
from benchproof.sources.battles import battles_of, take_as_labels
from benchproof.sources.finding import imported
from benchproof.sources.log import Log, Reading
from benchproof.sources.recognising import Recognised, read_all
from benchproof.sources.tables import tables_of


def read_logs(paths: Sequence[Path], labels: Path | None = None) -> Data:
    """People's votes among the logs are the labels, unless `labels` names others."""
    given = [*paths, *filter(None, [labels])]
    if folder := next(filter(None, map(imported, given)), None):
        if len(given) > 1:
            raise StudyError(
                f"{folder}: it holds logs that were imported already, so name nothing beside it."
            )
        return load_data(folder)
    reading = Reading()
    try:
        data = _read(paths, labels, reading)
    except StudyError as error:
        raise StudyError(reading.secrets.text(str(error))) from None
    if paths and not (data.verdicts.height or data.runs.height or data.gaps):
        place = reading.secrets.text(str(paths[0]))
        raise StudyError(f"{place}: the logs hold no verdict or answer to audit. {' '.join(data.notes)}")
    return data


def _read(paths: Sequence[Path], labels: Path | None, reading: Reading) -> Data:
    found = read_all(paths, reading, but=labels) if paths else Recognised()
    given: list[Log] = []
    if labels:
        given = read_all([labels], Reading(reading.secrets), holds_labels=True).logs
        take_as_labels(given, labels)
    data = tables_of(found.logs, reading.secrets)
    battles = battles_of(found.logs, given, reading.secrets)
    notes, gaps = (
        [*dict.fromkeys(printable(reading.secrets.text(each)) for each in sentences)]
        for sentences in ([*notes_on(found, given), *data.notes], gaps_in(found, given, data.runs))
    )
    simulated = any(log.simulated for log in [*found.logs, *given])
    return replace(data, battles=battles, notes=notes, gaps=gaps, simulated=simulated)
