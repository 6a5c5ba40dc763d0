"""The front door: audit the logs that other tools have written, with no config and no call."""

import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import polars as pl
import yaml

from benchproof.core.data import Data
from benchproof.core.errors import Exit, IncompleteError, StudyError
from benchproof.core.records import digest, read_json, write_atomically
from benchproof.core.results import Result
from benchproof.core.wording import at_most
from benchproof.files.core_tables import save_data
from benchproof.files.locks import is_held, locked
from benchproof.paths import KEPT, RUNS, STAMPS
from benchproof.runtime.config import AUDITS, DEFAULT_CONFIG, validate
from benchproof.runtime.importing import read_ahead
from benchproof.runtime.running import run_study

AnyPath = str | PathLike[str]
HEADING = "# Written by `benchproof audit`, which replaces this file only while it is unchanged"
MOST_NOTES = 3
ANALYSES = {
    "scores": "benchproof.scores.analysis:analyse",
    "grid": "benchproof.grid.twins.analysis:analyse_study",
    "swap": "benchproof.swap.battles.analysis:analyse_logs",
    "director": "benchproof.director.logged:audit_logs",
}
# All that an audit may have left in its results.
DERIVED = (
    *(*AUDITS, STAMPS, KEPT, "data", "figures", "findings", "latex", "logs"),
    *("claims.csv", "verdicts.csv", "summary.md", "report.html"),
)


def audit(paths: AnyPath | Iterable[AnyPath], labels: AnyPath | None = None) -> Result:
    given = [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | PathLike) else paths)]
    data = _read(given, None if labels is None else Path(labels).expanduser())
    whole = Result("audit", "Audit of logs", notes=[*data.notes], simulated=data.simulated)
    for name in _audits_for(data):
        part = resolve_name(ANALYSES[name])(data)
        whole.tables |= {f"{name}/{key}": table for key, table in part.tables.items() if table.height}
        whole.next_step = whole.next_step or part.next_step
        whole.numbers |= part.numbers
        for field in ("verdicts", "unchecked", "answers", "exhibits", "cases"):
            getattr(whole, field).extend(getattr(part, field))
        for field in ("headlines", "notes", "limits", "methods", "gaps"):
            setattr(whole, field, list(dict.fromkeys(getattr(whole, field) + getattr(part, field))))
    if claims := [whole.tables.pop(key) for key in [*whole.tables] if key.endswith("/claims")]:
        whole.tables["claims"] = pl.concat(claims)
    return whole


def run_audit(paths: Sequence[Path], labels: Path | None, study: str, strict: bool) -> Exit:
    validate({"study": study, "scores": {"logs": [*paths]}})  # Its name is about to be part of a path.
    _refuse_own_results([*paths, *filter(None, [labels])], study)
    with _turn(study):
        # In a process of its own, which gives back its memory before the analysis starts.
        with ProcessPoolExecutor(1, get_context("fork")) as pool:
            audits, notes = pool.submit(_read_ahead, paths, labels, study).result()
        config: dict[str, Any] = {"study": study} | {name: {"logs": [*map(str, paths)]} for name in audits}
        if labels:
            config["swap"]["labels"] = str(labels)
        file = _save(config, DEFAULT_CONFIG.with_name(f"{study}.yaml"))
        print(*at_most(MOST_NOTES, notes, "the report"), f"Config: {file}\n", sep="\n", flush=True)
        return run_study(file, strict)


@contextmanager
def _turn(study: str) -> Iterator[None]:
    """Two audits of one name share a config and results, so the second waits until the first has reported."""
    if is_held(lock := RUNS / study / "audit.lock"):
        print(f"Waiting for another audit called {study} in this folder.", file=sys.stderr, flush=True)
    with locked(lock):
        try:
            yield
        finally:
            for unused in (RUNS / study).glob("read-*"):
                shutil.rmtree(unused)


def _read(paths: Sequence[Path], labels: Path | None) -> Data:
    from benchproof.sources.read import read_logs

    if not paths:
        raise StudyError("Name at least one file or folder of logs.")
    data = read_logs(paths, labels)
    if labels and data.verdicts.is_empty():
        raise StudyError(
            f"{labels}: labels are for a judge of pairs, and these logs hold none. Leave them out."
        )
    return data


def _audits_for(data: Data) -> list[str]:
    fits = {
        "scores": data.runs.height or not data.verdicts.height,
        "grid": data.items["family"].count(),
        "swap": data.verdicts.height,
        "director": data.answers["answer"].count(),
    }
    return [name for name, rows in fits.items() if rows]


def _read_ahead(paths: Sequence[Path], labels: Path | None, study: str) -> tuple[list[str], list[str]]:
    """Only the logs can say which audits they suit. The study's import step takes over what was read."""
    folder = read_ahead(study, paths, labels)
    data = _read(paths, labels)
    save_data(draft := folder.with_suffix(".draft"), data)
    shutil.rmtree(folder, ignore_errors=True)
    draft.rename(folder)
    return _audits_for(data), data.notes


def _refuse_own_results(paths: Sequence[Path], study: str) -> None:
    results = Path("results", study)
    for path in paths:
        if path.resolve().is_relative_to(results.resolve()):
            raise StudyError(f"{path}: this audit would write over {results}. Give it another --study NAME.")


def _save(config: dict[str, Any], file: Path) -> Path:
    if file.exists():
        heading, _, body = file.read_bytes().partition(b"\n")
        if heading != _heading(body):
            raise StudyError(
                f"{file} is yours, or you have changed it, so it was kept. Run it with "
                f"`benchproof run {shlex.quote(str(file))}`, or give this audit another --study NAME."
            )
    body = yaml.safe_dump(config, sort_keys=False, allow_unicode=True).encode()
    text = _heading(body) + b"\n" + body
    if not file.exists() or file.read_bytes() != text:
        _clear_results(config["study"])
        write_atomically(file, text)
    return file


def _clear_results(study: str) -> None:
    """Other logs may suit other audits, whose tables and figures must not stand beside the new report."""
    running = (file.parent for file in RUNS.glob("*/run.json") if read_json(file)["study"] == study)
    if any(is_held(folder / "alive") for folder in running):
        raise IncompleteError(f"A run of {study} is at work in this folder. Wait for it, or stop it.")
    for path in (Path("results", study, name) for name in DERIVED):
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)


def _heading(body: bytes) -> bytes:
    return f"{HEADING} ({digest(body)[:8]}).".encode()
