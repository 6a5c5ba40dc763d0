"""The front door: audit or compare results that other tools have written, with no config and no call."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import polars as pl
import yaml

from benchproof.core.data import PLAIN_TABLE, Data
from benchproof.core.errors import Exit, StudyError
from benchproof.core.records import digest, read_json, write_atomically
from benchproof.core.results import Result
from benchproof.core.wording import at_most
from benchproof.files.core_tables import load_data
from benchproof.files.reader import NoHeaderError
from benchproof.paths import DATA_INDEX, DEFAULT_CONFIG, label_files
from benchproof.runtime.publishing import ResultsFolder
from benchproof.sources.drawn_labels import with_rounds
from benchproof.sources.read import Source, read_logs

HEADING = "# Written by `benchproof audit`, which replaces this file only while it is unchanged"
MOST_NOTES = 3
# By topic, in the workflow's order.
ANALYSES = {
    "scores": "benchproof.scores.analysis:analyse",
    "grid_twins": "benchproof.grid.twins.analysis:analyse_study",
    "swap": "benchproof.swap.battles.analysis:analyse_logs",
    "director": "benchproof.director.logged:audit_logs",
}
TAKE_LABELS = ("scores", "grid_twins", "swap")  # The others need no redoing when labels come in.
Columns = Mapping[str, str] | None


def audit(sources: Any, labels: Any = None, columns: Columns = None) -> Result:
    labels, *more = _listed(labels) or [None]
    if more:
        raise StudyError("`labels` takes one file or data frame, so join yours into one table.")
    data = _read(_listed(sources), labels, columns)
    return _as_one(_analysed(data, ANALYSES).values(), data.notes)


def compare(old: Any, new: Any, margin: float, columns: Columns = None) -> Result:
    return _as_one([_compared(_listed(old), _listed(new), margin, columns)], [])


def run_audit(paths: Sequence[Path], labels: Path | None, columns: Columns, study: str, strict: bool) -> Exit:
    sheets, config = label_files(study), DEFAULT_CONFIG.with_name(f"{study}.yaml")
    labels = None if labels and labels.resolve() in [file.resolve() for file in sheets] else labels
    with ResultsFolder(study, [*paths, *filter(None, [labels])], [labels, columns], sheets) as results:
        _refuse_users_config(config)
        changed = results.changed() if config.exists() else {"config"}
        stored = results.folder / "data/logs"
        data = _read(paths, labels, columns) if changed - {"sheets"} else None
        notes = data.notes if data else read_json(stored / DATA_INDEX)["notes"]
        print(*at_most(MOST_NOTES, notes, "the report"), f"Config: {config}\n", sep="\n", flush=True)
        if changed == {"sheets"}:
            results.update(_analysed(load_data(stored), TAKE_LABELS, sheets, results.folder))
        elif data:
            found = _analysed(data, ANALYSES, sheets, results.folder)
            audits = {each.audit: {"logs": [*map(str, paths)]} for each in found.values()}
            given: dict[str, Any] = {"labels": labels and str(labels), "columns": columns and dict(columns)}
            audits["swap" if "swap" in audits else "scores"] |= {
                key: each for key, each in given.items() if each
            }
            results.replace(found, audits, data)
            body = yaml.safe_dump({"study": study} | audits, sort_keys=False, allow_unicode=True).encode()
            write_atomically(config, _heading(body) + b"\n" + body)
        return results.tell(failing=["fault"] if strict else [])


def run_compare(old: Path, new: Path, margin: float, columns: Columns, study: str, strict: bool) -> Exit:
    with ResultsFolder(study, [old, new], ["compare", margin, columns]) as results:
        if results.changed():
            settings = {"old": str(old), "new": str(new), "margin": margin, "columns": columns}
            results.replace({"compare": _compared([old], [new], margin, columns)}, {"compare": settings})
        return results.tell(failing=["fault", "open"] if strict else ["fault"])


def _listed(given: Any) -> list[Source]:
    """A path, a data frame, or several of them."""
    is_one = isinstance(given, str | PathLike) or hasattr(given, "columns")
    several = [] if given is None else [given] if is_one else given
    return [each if hasattr(each, "columns") else Path(each).expanduser() for each in several]


def _read(sources: Sequence[Source], labels: Source | None, columns: Columns) -> Data:
    if not sources:
        raise StudyError("Name at least one file or folder of logs.")
    return read_logs(sources, labels, columns)


def _analysed(
    data: Data, topics: Iterable[str], sheets: Sequence[Path] = (), results: Path = Path()
) -> dict[str, Result]:
    logged = data.runs.filter(pl.col("tool") != PLAIN_TABLE)["task"].implode()
    fits = {
        "scores": data.runs.height or not data.verdicts.height,
        "grid_twins": data.items["family"].count(),
        "swap": data.verdicts.height,
        "director": data.answers.filter(pl.col("task").is_in(logged))["answer"].count(),
    }
    found = {
        topic: resolve_name(ANALYSES[topic])(with_rounds(data, sheets, topic, results))
        for topic in topics
        if fits[topic]
    }
    for result in found.values():
        result.simulated |= data.simulated
    return found


def _compared(old: Sequence[Source], new: Sequence[Source], margin: float, columns: Columns) -> Result:
    """`columns` may be meant for only one of the two."""
    from benchproof.scores.compare import compare

    sides, errors = [], []
    for sources in (old, new):
        try:
            sides.append(_read(sources, None, columns))
        except NoHeaderError as error:
            errors.append(error)
            with suppress(NoHeaderError):
                sides.append(_read(sources, None, None))
    if errors[1:] or not sides[1:]:
        raise errors[0]
    return compare(sides[0], sides[1], margin)


def _as_one(parts: Iterable[Result], notes: Sequence[str]) -> Result:
    whole = Result("audit", "Audit of logs", notes=[*notes])
    for part in parts:
        whole.tables |= {f"{part.audit}/{key}": table for key, table in part.tables.items() if table.height}
        whole.next_step = whole.next_step or part.next_step
        whole.simulated |= part.simulated
        whole.numbers |= part.numbers
        for field in ("verdicts", "unchecked", "answers", "rankings", "exhibits", "samples"):
            getattr(whole, field).extend(getattr(part, field))
        for field in ("headlines", "notes", "limits", "methods", "gaps"):
            setattr(whole, field, list(dict.fromkeys(getattr(whole, field) + getattr(part, field))))
    if claims := [whole.tables.pop(key) for key in [*whole.tables] if key.endswith("/claims")]:
        whole.tables["claims"] = pl.concat(claims)
    return whole


def _refuse_users_config(file: Path) -> None:
    heading, _, body = file.read_bytes().partition(b"\n") if file.exists() else (_heading(b""), b"", b"")
    if heading != _heading(body):
        raise StudyError(
            f"{file} is yours, or you have changed it, so it was kept. Run it with "
            f"`benchproof run {shlex.quote(str(file))}`, or give this audit another --study NAME."
        )


def _heading(body: bytes) -> bytes:
    return f"{HEADING} ({digest(body)[:8]}).".encode()
