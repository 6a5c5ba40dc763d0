"""Read every log among some files and folders, once, and keep what became of the other files."""

from collections.abc import Sequence
from pathlib import Path

from benchproof.core.data import PLAIN_TABLE
from benchproof.core.errors import CutOffError, StudyError
from benchproof.core.grouping import grouped
from benchproof.core.wording import some
from benchproof.files.reader import NoHeaderError
from benchproof.sources import finding
from benchproof.sources.finding import HELM_SCORES, MODEL_ANSWERS, absolute, files_under, folder_above
from benchproof.sources.formats import FORMATS, KNOWN_FORMATS, format_of
from benchproof.sources.lm_eval_results import is_results
from benchproof.sources.log import CellError, ImportState, Log, naming_faults


def read_all(
    paths: Sequence[Path], state: ImportState, holds_labels: bool = False, but: Path | None = None
) -> list[Log]:
    """Each file that was tried. One that is named must be a log. In a folder, others are passed over."""
    files: dict[Path, Log] = {}
    for path in paths:
        for file in files_under(path):
            name = finding.portable(file.name if file == path else file.relative_to(path).as_posix())
            if not but or file == path or file.resolve() != but.resolve():
                files.setdefault(file.resolve(), Log(file, name, state, holds_labels, file == path))
    for same in (each for each in grouped(files.values(), lambda log: log.name) if each[1:]):
        names = finding.shortest_names([absolute(log.path).parts for log in same])
        for log, name in zip(same, names, strict=True):
            log.name = name
    explaining = {file for log in files.values() for file in finding.run_results(log.path)}
    # These are never logs, even if the scores beside them cannot be read.
    state.companions |= {file: None for log in files.values() for file in finding.helm_files(log.path)}

    def may_explain(log: Log) -> bool:
        return absolute(log.path) in explaining or bool(folder_above(log.path, MODEL_ANSWERS))

    in_turn = sorted(files.values(), key=may_explain)
    tried = [_read(log) for log in in_turn if absolute(log.path) not in state.companions]
    for known in FORMATS:
        if own := [log for log in tried if log.tool == known.tool]:
            known.finish(own)
    for log in tried if any(log.tool for log in tried) else []:
        if not log.tool and not log.fault and (cause := _lacks(log)):
            log.fault, log.is_lost = f"{log.name}: {cause}", True
    _refuse_paths_with_no_log(paths, tried, state)
    return tried


def _read(log: Log) -> Log:
    known = None
    try:
        with naming_faults(log.path):
            if known := format_of(log):
                known.read(log)
                log.tool = known.tool
    except NoHeaderError as error:
        if log.is_named and (log.holds_labels or log.path.stat().st_size):  # An empty log is a lost one.
            raise NoHeaderError(f"{error}\n{KNOWN_FORMATS}") from None
    except StudyError as error:
        is_cut_off = isinstance(error, CutOffError) and not log.holds_labels
        if (log.is_named and not is_cut_off) or isinstance(error, CellError):
            raise
        log.fault = str(error).replace(str(log.path), log.name)
        is_a_tools = known is not None and known.tool != PLAIN_TABLE
        log.is_lost = is_cut_off or is_a_tools or log.path.name.startswith(HELM_SCORES)
    log.values()  # to let go of a file that no reader wanted
    return log


def _lacks(log: Log) -> str:
    """Why a file of no known format is a log after all, without which a model would go missing."""
    if finding.suffix_of(log.path) not in finding.JSON or folder_above(log.path, MODEL_ANSWERS):
        return ""
    if not log.path.stat().st_size:
        return "it is empty."
    if log.path.name.startswith("results_") and any(map(is_results, log.first_records())):
        return "it has no samples beside it. Run lm-evaluation-harness with --log_samples."
    if log.path.name == "run_spec.json" and any("adapter_spec" in each for each in log.first_records()):
        return f"it has no {HELM_SCORES}.json beside it."
    return "it holds none of HELM's scores." if log.path.name.startswith(HELM_SCORES) else ""


def _refuse_paths_with_no_log(paths: Sequence[Path], tried: Sequence[Log], state: ImportState) -> None:
    useful = {log.path.resolve() for log in tried if log.tool or log.is_lost}
    useful |= {file.resolve() for file in state.companions}
    for path in paths:
        files = files_under(path)
        if useful.isdisjoint(file.resolve() for file in files):
            faults = [f" Could not read {log.fault}" for log in tried if log.fault and log.path in files]
            among = f" among {some([file.name for file in files])}" if files else ""
            in_folder = f"there is no log in this folder{among}.{''.join(faults[:3])}"
            of_file = "its format is unknown." if path.stat().st_size else "it is empty."
            raise StudyError(f"{path}: {in_folder if path.is_dir() else of_file} {KNOWN_FORMATS}")
