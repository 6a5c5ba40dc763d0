"""Read every log among some files and folders, once, and keep the names of the files that are not logs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchproof.core.errors import CutOffError, StudyError
from benchproof.core.wording import some
from benchproof.files.reader import NoHeaderError
from benchproof.sources.cells import CellError
from benchproof.sources.finding import (
    HELM_SCORES,
    JSON,
    MODEL_ANSWERS,
    absolute,
    files_under,
    folder_above,
    helm_files,
    portable,
    run_results,
    suffix_of,
)
from benchproof.sources.formats import FORMATS, KNOWN_FORMATS, format_of
from benchproof.sources.lm_eval_results import is_results
from benchproof.sources.log import Format, Log, Reading, naming_faults


@dataclass
class Recognised:
    logs: list[Log] = field(default_factory=list)
    unknown: list[Log] = field(default_factory=list)
    # Each with the cause. The lost ones are logs, or may be, so the audit is incomplete without them.
    unreadable: list[tuple[Log, str]] = field(default_factory=list)
    lost: list[tuple[Log, str]] = field(default_factory=list)


def read_all(
    paths: Sequence[Path], reading: Reading, holds_labels: bool = False, but: Path | None = None
) -> Recognised:
    """A file that is named must be a log. In a folder, other files are passed over."""
    found, by_format = Recognised(), {each: list[Log]() for each in FORMATS}
    logs = candidates(paths, reading, holds_labels, but)
    explaining = {file for log in logs for file in run_results(log.path)}
    # These are never logs, even if the scores beside them cannot be read.
    reading.companions |= {file: None for log in logs for file in helm_files(log.path)}

    def may_explain(log: Log) -> bool:
        return absolute(log.path) in explaining or bool(folder_above(log.path, MODEL_ANSWERS))

    for log in sorted(logs, key=may_explain):
        if absolute(log.path) not in reading.companions and (known := _read(log, found)):
            by_format[known].append(log)
            found.logs.append(log)
    for known, own in by_format.items():
        if own:
            known.finish(own)
    for log, cause in [(log, cause) for log in found.unknown if found.logs and (cause := _lacks(log))]:
        found.unknown.remove(log)
        found.lost.append((log, f"{log.name}: {cause}"))
    _refuse_paths_with_no_log(paths, found, reading)
    return found


def _read(log: Log, found: Recognised) -> Format | None:
    known = None
    try:
        with naming_faults(log.path):
            if known := format_of(log):
                known.read(log)
                log.tool = known.tool
                return known
    except NoHeaderError as error:
        if log.is_named:
            raise NoHeaderError(f"{error}\n{KNOWN_FORMATS}") from None
    except StudyError as error:
        is_cut_off = isinstance(error, CutOffError) and not log.holds_labels
        if (log.is_named and not is_cut_off) or isinstance(error, CellError):
            raise
        is_log = is_cut_off or (known and known.tool != "table") or log.path.name.startswith(HELM_SCORES)
        (found.lost if is_log else found.unreadable).append(
            (log, str(error).replace(str(log.path), log.name))
        )
        return None
    log.close()
    found.unknown.append(log)
    return None


def _lacks(log: Log) -> str:
    """Why a file of no known format is a log after all, without which a model would go missing."""
    if suffix_of(log.path) not in JSON or folder_above(log.path, MODEL_ANSWERS):
        return ""
    if not log.path.stat().st_size:
        return "it is empty."
    if log.path.name.startswith("results_") and any(map(is_results, log.first_records())):
        return "it has no samples beside it. Run lm-evaluation-harness with --log_samples."
    if log.path.name == "run_spec.json" and any("adapter_spec" in each for each in log.first_records()):
        return f"it has no {HELM_SCORES}.json beside it."
    if log.path.name.startswith(HELM_SCORES):
        return "it holds none of HELM's scores."
    return ""


def candidates(
    paths: Sequence[Path], reading: Reading, holds_labels: bool = False, but: Path | None = None
) -> list[Log]:
    logs: dict[Path, Log] = {}
    for path in paths:
        for file in files_under(path):
            name = file.name if file == path else file.relative_to(path).as_posix()
            if not but or file == path or file.resolve() != but.resolve():
                logs.setdefault(
                    file.resolve(), Log(file, portable(name), reading, holds_labels, file == path)
                )
    return list(logs.values())


def _refuse_paths_with_no_log(paths: Sequence[Path], found: Recognised, reading: Reading) -> None:
    useful = {log.path.resolve() for log in [*found.logs, *(log for log, _ in found.lost)]}
    useful |= {file.resolve() for file in reading.companions}
    for path in paths:
        files = files_under(path)
        if useful.isdisjoint(file.resolve() for file in files):
            faults = "".join(
                f" Could not read {cause}" for log, cause in found.unreadable[:3] if log.path in files
            )
            among = f" among {some([file.name for file in files])}" if files else ""
            cause = (
                f"there is no log in this folder{among}.{faults}"
                if path.is_dir()
                else "its format is unknown."
            )
            raise StudyError(f"{path}: {cause} {KNOWN_FORMATS}")
