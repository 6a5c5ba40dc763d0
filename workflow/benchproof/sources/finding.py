"""Which files a path stands for. This is light, since every start of the workflow asks."""

import os
import re
from functools import lru_cache
from pathlib import Path

from benchproof.core.errors import StudyError
from benchproof.paths import DATA_INDEX, LABELS, ROUND_KEY, STAMPS

JSON = {".json", ".jsonl", ".ndjson"}
TABLES = {".csv", ".tsv", ".xlsx", ".xlsm"}
SUFFIXES = {*JSON, *TABLES, ".eval", ".parquet", ".zip"}  # The last two are not read, but may be meant.
MAX_FILES = 100_000
JUDGMENTS, MODEL_ANSWERS, EVALUATORS = "model_judgment", "model_answer", "evaluators"
DEEPEVAL, LATEST_RUN, LATEST_IN_FULL = ".deepeval", ".latest_test_run.json", ".latest_run_full.json"
# Older versions of DeepEval give the files in a results folder no suffix.
DEEPEVAL_RESULT = re.compile(r"(test_run_)?\d{8}_\d{6}(_\d+)?(\.json)?")
HELM_SCORES = "per_instance_stats"
HELM_OTHERS = (
    *("run_spec", "stats", "instances", "scenario", "scenario_state"),
    *("display_predictions", "display_requests"),
)
# What marks a folder as a study's results, a replay, or a Python environment.
NOT_LOGS = [STAMPS, DATA_INDEX, "store/gaps.json", "pyvenv.cfg"]


def portable(name: str) -> str:
    """A file's name as an archive can hold it. Readers see only this, and so read a replay alike."""
    return "".join(letter if letter.isprintable() and letter not in ":\\" else "_" for letter in name)


def unpacked_name(file: Path) -> Path:
    return Path(portable(file.stem if file.suffix.lower() == ".gz" else file.name))


def suffix_of(file: Path) -> str:
    return unpacked_name(file).suffix.lower()


def absolute(path: Path) -> Path:
    """With no `..` in it, and with links left as the user named them."""
    return Path(os.path.normpath(path.absolute()))


def files_under(path: Path) -> list[Path]:
    """The file, or all in a folder that may be logs: none of benchproof's, none hidden but DeepEval's."""
    if not path.exists():
        raise StudyError(f"{path}: there is no such file or folder.")
    if not path.is_dir():
        return [path]
    found: list[Path] = []
    seen = {path.resolve()}
    for folder, folders, names in os.walk(path, followlinks=True):
        folders[:] = [name for name in sorted(folders) if _may_hold_logs(Path(folder, name), seen)]
        files = [Path(folder, name) for name in names]
        found += [file for file in files if _may_be_log(file) and file.is_file()]
        if len(found) > MAX_FILES:
            raise StudyError(f"{path}: it has more than {MAX_FILES:,} files, the limit. Name a folder in it.")
    return sorted(found, key=lambda file: portable(file.as_posix()))


def _may_be_log(file: Path) -> bool:
    if file.name in (LATEST_RUN, LATEST_IN_FULL):
        return file == _latest_run(file.parent)
    if DEEPEVAL_RESULT.fullmatch(file.name):
        return True
    is_hidden = file.name.startswith((".", "~$")) or file.parent.name == DEEPEVAL
    return not is_hidden and suffix_of(file) in SUFFIXES


def _latest_run(folder: Path) -> Path:
    """DeepEval keeps its last run twice, but an upload leaves only a link in the usual file."""
    usual, full = folder / LATEST_RUN, folder / LATEST_IN_FULL
    if not (usual.is_file() and full.is_file()):
        return full if full.is_file() else usual
    with usual.open("rb") as stream:
        return usual if b"testRunData" in stream.read(100) else full


def _may_hold_logs(folder: Path, seen: set[Path]) -> bool:
    real = folder.resolve()
    is_hidden = (folder.name.startswith(".") and folder.name != DEEPEVAL) or folder.parent.name == DEEPEVAL
    if real in seen or is_hidden or folder.name in {"node_modules", "__MACOSX"}:
        return False
    seen.add(real)
    if folder.parent.name == LABELS.name and any(folder.glob(ROUND_KEY)):
        return False
    is_store = real.parts[-2:] == ("resources", "responses")
    return not is_store and not any(os.access(folder / mark, os.F_OK) for mark in NOT_LOGS)


def folder_above(file: Path, name: str) -> Path | None:
    """A tool's own folder, such as model_judgment/, at most three levels up."""
    return next((folder for folder in absolute(file).parents[:3] if folder.name == name), None)


def model_answers(file: Path) -> list[Path]:
    """FastChat and Arena-Hard keep the answers in a folder beside the judgments."""
    folder = (folder_above(file, JUDGMENTS) or absolute(file)).with_name(MODEL_ANSWERS)
    return [each for each in files_under(folder) if suffix_of(each) in JSON] if folder.is_dir() else []


def run_results(file: Path) -> list[Path]:
    """lm-evaluation-harness names the model only in the results file with the same time as its samples."""
    if not file.name.startswith("samples_"):
        return []
    time = file.name.rpartition("_")[2].partition(".json")[0]
    folder = absolute(file).parent
    usual = [folder / f"results_{time}{suffix}" for suffix in (".json", ".json.gz")]
    # With --output_path x.json, it is called x_<time>.json.
    others = _results_in(folder, folder.stat().st_mtime_ns)
    return ([*filter(Path.is_file, usual)] or [each for each in others if f"_{time}.json" in each.name])[:1]


@lru_cache(maxsize=64)
def _results_in(folder: Path, changed: int) -> list[Path]:
    """Listed once for all of its samples, unless the folder has changed."""
    return sorted(
        each
        for each in folder.glob("*_*.json*")
        if not each.name.startswith("samples_") and suffix_of(each) == ".json"
    )


def shortest_names(paths: list[tuple[str, ...]]) -> list[str]:
    """The last parts of each path, as many as it takes to tell them apart."""
    depth = next(n for n in range(1, 99) if len({path[-n:] for path in paths}) == len(set(paths)))
    return [portable("/".join(path[-depth:])) for path in paths]


def helm_files(file: Path) -> list[Path]:
    """The rest of the run folder that holds HELM's scores, and the schema that helm-summarize puts above."""
    if not file.name.startswith(HELM_SCORES):
        return []
    names = (f"{name}{suffix}" for name in HELM_OTHERS for suffix in (".json.gz", ".json"))
    files = [*map(absolute(file).with_name, names), absolute(file).parent.parent / "schema.json"]
    return [*filter(Path.is_file, files)]


def imported(path: Path) -> Path | None:
    """The folder of core tables that this path names, as an archive's config does."""
    folder = path.parent if path.name == DATA_INDEX else path
    return folder if (folder / DATA_INDEX).is_file() else None


def all_that_is_read(path: Path) -> dict[Path, str]:
    """Every file that may bear on the reading of this path, by as much of its own path as readers look at."""
    path = imported(path) or path
    files = [absolute(file) for file in files_under(path)]
    one_a_folder = {file.parent: file for file in files}.values()
    beside = [each for file in files for each in [*run_results(file), *helm_files(file)]]
    beside += [each for file in one_a_folder for each in model_answers(file)]
    named = [folder_above(file, name) for file in one_a_folder for name in (JUDGMENTS, EVALUATORS)]
    named += [file.parent for file in files if file.name.startswith("samples_") and not run_results(file)]
    named += [file.parent for file in files if file.name.startswith(HELM_SCORES)]
    inside = [absolute(path) / "any" if path.is_dir() else absolute(path), *beside, *filter(None, named)]
    root = os.path.commonpath([each.parent for each in inside])
    return {file: portable(file.relative_to(root).as_posix()) for file in [*files, *beside]}
