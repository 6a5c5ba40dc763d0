"""The results of `audit` and `compare`. They make no call, so they do without Snakemake and its start-up."""

import re
import shutil
import sys
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Self

import polars as pl

from benchproof.core.data import Data
from benchproof.core.errors import Exit, IncompleteError, StudyError
from benchproof.core.records import digest, read_json, write_json
from benchproof.core.results import Outcome, Result, Tables
from benchproof.core.schemas import schemas
from benchproof.core.summary import Summary
from benchproof.core.text import printable
from benchproof.files.core_tables import save_data
from benchproof.files.locks import is_held, locked
from benchproof.files.tables import table_of, write_table
from benchproof.paths import KEPT, PACKAGE, RUNS, STAMPS, STUDY_NAME
from benchproof.report.latex import write_latex
from benchproof.report.page import write_report
from benchproof.report.verdicts import list_verdicts
from benchproof.runtime.making import public, record_making, topics_in, where_to_look
from benchproof.sources.finding import all_that_is_read

PLOTS = {
    "scores": "benchproof.scores.figures:draw_figures",
    "grid_twins": "benchproof.grid.twins.figures:draw_figures",
    "swap": "benchproof.swap.battles.figures:plot_battles",
    "director": "benchproof.director.figures:draw_figures",
}
# All that an audit may have left in its results.
DERIVED = (
    *("scores", "grid", "swap", "director", "compare", STAMPS, KEPT, "data", "figures", "findings", "latex"),
    *("logs", "claims.csv", "verdicts.csv", "costs.csv", "failed_calls.csv", "summary.md", "report.html"),
)
# The workflow keeps these for each scorer, and a log has only its exact checks.
PARTS = {f"director/{name}": f"director/exact.{name}" for name in ("trials", "earned")}


class ResultsFolder:
    """A study's folder of results. Two commands with one study's name take turns."""

    def __init__(
        self, study: str, sources: Sequence[Path], settings: Any, sheets: Sequence[Path] = ()
    ) -> None:
        if not re.fullmatch(STUDY_NAME, study) or len(study) > 100:
            raise StudyError("--study: use up to 100 letters, digits, dots and hyphens.")
        self.study, self.folder, self._turn = study, Path("results", study), ExitStack()
        for path in sources:
            if path.resolve().is_relative_to(self.folder.resolve()):
                raise StudyError(
                    f"{path}: this would write over {self.folder}. Give it another --study NAME."
                )
        read = [file for path in sources for file in all_that_is_read(path)]
        code = [
            file for pattern in ("*.py", "*.yaml", "templates/*") for file in sorted(PACKAGE.rglob(pattern))
        ]
        self._stamp, self._making = self.folder / STAMPS / "command.json", self.folder / "making.json"
        self._inputs = {
            "sources": _state_of([*read, *code]),
            "settings": digest(repr([sources, settings])),
            "sheets": _state_of(sheets),
        }

    def __enter__(self) -> Self:
        if is_held(lock := RUNS / self.study / "audit.lock"):
            print(
                f"Waiting for another audit called {self.study} in this folder.", file=sys.stderr, flush=True
            )
        self._turn.enter_context(locked(lock))
        return self

    def __exit__(self, *_: object) -> None:
        self._turn.close()

    def changed(self) -> set[str]:
        """Since they were written: any of "sources", "settings", "sheets", and the "results" themselves."""
        was = read_json(self._stamp) if self._stamp.exists() else {}
        return {name for name, state in self._states().items() if was.get(name) != state}

    def replace(
        self, found: Mapping[str, Result], settings: dict[str, Any], data: Data | None = None
    ) -> None:
        """Other logs may suit other audits, whose tables and figures must not stand beside the new report."""
        self._remove(DERIVED)
        (self.folder / STAMPS).mkdir(parents=True)  # Readers of logs pass over such a folder.
        if data:
            save_data(self.folder / "data/logs", data)
        record_making(self._making, [*map(self._findings, found)], public(settings), offline=False)
        self._write(found)

    def update(self, found: Mapping[str, Result]) -> None:
        """Replace these topics, each an audit of its own, and keep the others."""
        self._remove([*found, *(f"figures/{topic}" for topic in found), "latex"])
        self._write(found)

    def _write(self, found: Mapping[str, Result]) -> None:
        topics = topics_in(self.folder)
        for topic, result in found.items():
            self._save(
                {f"{result.audit}/{name}": table for name, table in result.tables.items()}, result.simulated
            )
            result.save(self._findings(topic))
            if topic in PLOTS:
                self._draw(topic, result)
        findings, latex = [*map(self._findings, topics)], self.folder / "latex"
        claims = [each.tables["claims"] for each in found.values() if "claims" in each.tables]
        claimed = {"claimed": pl.concat([table_of("claims"), *claims])}
        simulated = any(each.simulated for each in found.values())
        self._save(list_verdicts(findings, self.folder / "summary.md", claimed), simulated)
        write_latex(findings, latex / "macros.tex", latex / "methods.tex", latex / "tables", self.study)
        figures = [self.folder / "figures" / topic for topic in topics if topic in PLOTS]
        write_report(findings, figures, self._making, self.folder / "report.html", self.study)
        write_json(self._stamp, self._states())

    def tell(self, failing: Collection[Outcome]) -> Exit:
        """Print what was found, and give the exit code."""
        summary = Summary([Result.load(self._findings(topic)) for topic in topics_in(self.folder)])
        print(*map(printable, summary.lines()), *where_to_look(self.folder), sep="\n")
        if summary.gaps:
            return Exit.INCOMPLETE
        return Exit.FAULT if any(map(summary.of, failing)) else Exit.COMPLETE

    def _findings(self, topic: str) -> Path:
        return self.folder / f"findings/{topic}.json"

    def _states(self) -> dict[str, str]:
        files = sorted(file for file in self.folder.rglob("*") if file.is_file() and file != self._stamp)
        return self._inputs | {"results": _state_of(files)}

    def _remove(self, names: Sequence[str]) -> None:
        running = (file.parent for file in RUNS.glob("*/run.json") if read_json(file)["study"] == self.study)
        if any(is_held(folder / "alive") for folder in running):
            raise IncompleteError(
                f"A run of {self.study} is at work in this folder. Wait for it, or stop it."
            )
        for path in (self.folder / name for name in names):
            if path.is_dir():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)

    def _save(self, tables: Tables, simulated: bool) -> None:
        for name, table in tables.items():
            if name in schemas() and (table.height or schemas()[name].always):
                write_table(self.folder / f"{PARTS.get(name, name)}.csv", table, schemas()[name], simulated)

    def _draw(self, topic: str, result: Result) -> None:
        from benchproof.report.figures import DEFAULT_STYLE, Figures  # A comparison needs no matplotlib.

        figures = Figures(self.folder / "figures" / topic, DEFAULT_STYLE, result.simulated)
        declared = {name: schemas().get(f"{result.audit}/{name}") for name in result.tables}
        tables = {
            name: result.tables[name].select(*schema.types()) for name, schema in declared.items() if schema
        }
        resolve_name(PLOTS[topic])(figures=figures, tables=tables)


def _state_of(files: Sequence[Path]) -> str:
    return digest([(str(file), file.stat().st_size, file.stat().st_ctime_ns) for file in files])
