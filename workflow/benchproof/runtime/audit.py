"""The front door: audit the logs that other tools have written, with no config and no call."""

import shlex
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import yaml

from benchproof.core.errors import Exit, StudyError
from benchproof.core.records import digest, write_atomically
from benchproof.core.results import Result
from benchproof.runtime import console
from benchproof.runtime.config import DEFAULT_CONFIG, validate
from benchproof.runtime.running import run_study

if TYPE_CHECKING:
    from benchproof.logs.frames import Logs

AnyPath = str | PathLike[str]
HEADING = "# Written by `benchproof audit`, which replaces this file only while it is unchanged"
MOST_NOTES = 12


def audit(paths: AnyPath | Iterable[AnyPath], labels: AnyPath | None = None) -> Result:
    given = [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | PathLike) else paths)]
    logs = _read(given, None if labels is None else Path(labels).expanduser())
    whole = Result("audit", "Audit of logs", notes=list(logs.notes), simulated=logs.simulated)
    for name in _audits_for(logs):
        made = resolve_name(f"benchproof.{name}.logged:audit_logs")(logs)
        for part in [made] if isinstance(made, Result) else made:
            whole.tables |= {
                key if "/" in key else f"{name}/{key}": table for key, table in part.tables.items()
            }
            whole.numbers |= part.numbers
            for field in ("verdicts", "exhibits", "cases"):
                getattr(whole, field).extend(getattr(part, field))
            for field in ("headlines", "notes", "limits", "methods"):
                setattr(whole, field, list(dict.fromkeys(getattr(whole, field) + getattr(part, field))))
    return whole


def run_audit(paths: Sequence[Path], labels: Path | None, study: str, strict: bool) -> Exit:
    _refuse_own_results([*paths, *filter(None, [labels])], study)
    # In a process of its own, which gives back its memory before the study reads the logs again.
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        audits, notes = pool.submit(_recognised, paths, labels).result()
    config: dict[str, Any] = {"study": study} | {name: {"logs": [*map(str, paths)]} for name in audits}
    if labels:
        config["swap"]["labels"] = str(labels)
    validate(config)  # The study's name is about to be part of a path.
    file = _save(config, DEFAULT_CONFIG.with_name(f"{study}.yaml"))
    print(*console.at_most(MOST_NOTES, notes, "the report"), f"Config: {file}\n", sep="\n", flush=True)
    return run_study(file, strict)


def _read(paths: Sequence[Path], labels: Path | None) -> "Logs":
    from benchproof.logs.read import read_logs

    if not paths:
        raise StudyError("Name at least one file or folder of logs.")
    logs = read_logs(paths, labels)
    if labels and logs.battles.is_empty():
        raise StudyError(
            f"{labels}: labels are for a judge of pairs, and these logs hold none. Leave them out."
        )
    return logs


def _audits_for(logs: "Logs") -> list[str]:
    fits = {
        "grid": logs.answers.height,
        "swap": logs.battles.height,
        "director": logs.answers["answer"].count(),
    }
    return [name for name, rows in fits.items() if rows]


def _recognised(paths: Sequence[Path], labels: Path | None) -> tuple[list[str], list[str]]:
    logs = _read(paths, labels)
    return _audits_for(logs), logs.notes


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
    write_atomically(file, _heading(body) + b"\n" + body)
    return file


def _heading(body: bytes) -> bytes:
    return f"{HEADING} ({digest(body)[:8]}).".encode()
