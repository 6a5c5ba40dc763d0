"""Which files a path stands for. This is light, since every start of the workflow asks."""

import os
from pathlib import Path

from benchproof.core.errors import StudyError

JSON = {".json", ".jsonl", ".ndjson"}
TABLES = {".csv", ".tsv", ".xlsx", ".xlsm"}
SUFFIXES = {*JSON, *TABLES, ".eval", ".parquet", ".zip"}  # The last two are not read, but may be meant.
MAX_FILES = 100_000
JUDGMENTS, MODEL_ANSWERS, EVALUATORS = "model_judgment", "model_answer", "evaluators"


def unpacked_name(file: Path) -> Path:
    return Path(file.stem if file.suffix.lower() == ".gz" else file.name)


def suffix_of(file: Path) -> str:
    return unpacked_name(file).suffix.lower()


def files_under(path: Path) -> list[Path]:
    """The file itself, or all in a folder that may be logs: none hidden, and none of benchproof's own."""
    if not path.exists():
        raise StudyError(f"{path}: there is no such file or folder.")
    if not path.is_dir():
        return [path]
    found: list[Path] = []
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if not _is_passed_over(Path(folder, name))]
        files = (Path(folder, name) for name in names if not name.startswith((".", "~$")))
        found += [file for file in files if suffix_of(file) in SUFFIXES and file.is_file()]
        if len(found) > MAX_FILES:
            raise StudyError(f"{path}: it has more than {MAX_FILES:,} files, the limit. Name a folder in it.")
    return sorted(found)


def _is_passed_over(folder: Path) -> bool:
    return folder.name.startswith(".") or folder.name in {"node_modules", "__MACOSX"}


def folder_above(file: Path, name: str) -> Path | None:
    """A tool's own folder, such as model_judgment/, at most three levels up."""
    return next((folder for folder in Path(os.path.abspath(file)).parents[:3] if folder.name == name), None)  # noqa: PTH100


def model_answers(file: Path) -> list[Path]:
    """FastChat and Arena-Hard keep the answers in a folder beside the judgments."""
    judgments = folder_above(file, JUDGMENTS)
    folder = judgments.with_name(MODEL_ANSWERS) if judgments else file.with_name(MODEL_ANSWERS)
    return [each for each in files_under(folder) if suffix_of(each) in JSON] if folder.is_dir() else []


def run_results(file: Path) -> list[Path]:
    """lm-evaluation-harness names the model only in the results file with the same time as its samples."""
    stem = unpacked_name(file).stem
    if not stem.startswith("samples_"):
        return []
    names = (f"results_{stem.rpartition('_')[2]}{suffix}" for suffix in (".json", ".json.gz"))
    return [file.with_name(name) for name in names if file.with_name(name).is_file()][:1]
