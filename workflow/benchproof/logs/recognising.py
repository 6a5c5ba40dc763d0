"""Read every log among some files and folders, and keep the names of the files that are not logs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchproof.core.errors import StudyError
from benchproof.logs import table
from benchproof.logs.account import some
from benchproof.logs.cells import NoTableError
from benchproof.logs.finding import files_under, portable
from benchproof.logs.formats import FORMATS, KNOWN_FORMATS, format_of
from benchproof.logs.log import Format, Log


@dataclass
class Found:
    logs: list[Log] = field(default_factory=list)
    # Files in folders that were not read, each with the cause, or with "" if it is just no log.
    others: list[tuple[Log, str]] = field(default_factory=list)

    @property
    def passed_over(self) -> dict[str, str]:
        return {log.name: cause for log, cause in self.others}


def read_all(paths: Sequence[Path], holds_labels: bool = False, but: Path | None = None) -> Found:
    """A file that is named must be a log. In a folder, other files are passed over."""
    named = {path.resolve() for path in paths}
    by_format: dict[Format, list[Log]] = {each: [] for each in FORMATS}
    found, candidates = Found(), _candidates(paths, holds_labels, but)
    for log in candidates:
        try:
            known = format_of(log.path)
            if known is table.FORMAT:  # Only reading a table shows whether it is one of verdicts.
                known.read([log])
            elif known:
                by_format[known].append(log)
            log.tool = known.tool if known else ""
        except NoTableError as error:
            if log.path.resolve() in named:
                raise StudyError(f"{error} {KNOWN_FORMATS}") from None
        except StudyError as error:
            if log.path.resolve() in named or isinstance(error, table.CellError):
                raise
            found.others.append((log, str(error).replace(str(log.path), log.name)))
    for known, logs in by_format.items():
        if logs:
            known.read(logs)
    found.logs = [log for log in candidates if log.tool]
    accounted = {file.resolve() for log in found.logs for file in log.companions}
    accounted |= {log.path.resolve() for log, _ in found.others}
    found.others += [(log, "") for log in candidates if not log.tool and log.path.resolve() not in accounted]
    _refuse_paths_with_no_log(paths, found, accounted)
    return found


def _candidates(paths: Sequence[Path], holds_labels: bool, but: Path | None) -> list[Log]:
    logs: dict[Path, Log] = {}
    for path in paths:
        for file in files_under(path):
            name = file.name if file == path else file.relative_to(path).as_posix()
            if not but or file == path or file.resolve() != but.resolve():
                logs.setdefault(file.resolve(), Log(file, portable(name), holds_labels))
    return list(logs.values())


def _refuse_paths_with_no_log(paths: Sequence[Path], found: Found, accounted: set[Path]) -> None:
    useful = {log.path.resolve() for log in found.logs} | accounted - {
        log.path.resolve() for log, _ in found.others
    }
    for path in paths:
        files = files_under(path)
        if useful.isdisjoint(file.resolve() for file in files):
            faults = "".join(
                f" Could not read {cause}" for log, cause in found.others[:3] if cause and log.path in files
            )
            among = f" among {some([file.name for file in files])}" if files else ""
            cause = (
                f"there is no log in this folder{among}.{faults}"
                if path.is_dir()
                else "its format is unknown."
            )
            raise StudyError(f"{path}: {cause} {KNOWN_FORMATS}")
