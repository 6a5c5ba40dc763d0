"""What the user reads in the terminal when a run ends."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchproof.core.records import read_json
from benchproof.core.results import Result
from benchproof.core.summary import Summary, incomplete
from benchproof.core.text import printable
from benchproof.core.wording import at_most, counted
from benchproof.llm.health import cost_so_far
from benchproof.llm.ledger import Ledger
from benchproof.llm.run import Run
from benchproof.llm.store import Store
from benchproof.paths import STAMPS
from benchproof.runtime.spending.receipts import gap_sentences, read_calls, warnings

MOST_WARNINGS = 4


class Ending:
    """What a run has found and spent. Only a whole run has verdicts."""

    def __init__(self, run: Run, with_verdicts: bool, with_calls: bool) -> None:
        topics = read_json(run.file("outline.json"))["topics"] if with_verdicts else []
        self.summary = Summary([Result.load(run.results / f"findings/{topic}.json") for topic in topics])
        self._run, self._calls = run, read_calls(_receipts(run) if with_calls else [])
        self.gaps = gap_sentences(self._calls)

    def lines(self) -> Iterator[str]:
        run = self._run
        yield from self.summary.lines() if self.summary.results else incomplete(self.gaps)
        if self.gaps:
            yield "  Nothing that is stored will be paid for again."
        if progress := run.read_state().get("progress"):
            yield f"This run made {counted(progress['done'], 'call')}: {cost_so_far(progress)}."
            if run.budget_usd is not None:
                yield Ledger(run, Store(run.store)).account().sentence(run.budget_usd)
        warned = (f"Warning: {each}" for each in warnings(self._calls))
        yield from at_most(MOST_WARNINGS, warned, "the report")
        if self.summary.results:
            yield f"Report: {run.results / 'report.html'}"


def start(run: Run) -> None:
    (run.results / STAMPS).mkdir(parents=True, exist_ok=True)  # Readers of logs pass over such a folder.
    with run.state() as state:
        state["started"] = run.file("outline.json").stat().st_mtime  # By the clock of the shared disk.


def finish(run: Run) -> None:
    """Say only what this run has made anew."""
    started: float = run.read_state()["started"]

    def is_new(path: Path) -> bool:
        return path.exists() and path.stat().st_mtime >= started

    _show(Ending(run, is_new(run.results / "report.html"), any(map(is_new, _receipts(run)))).lines())


def show_errors(run: Run) -> None:
    errors = run.read_state().get("errors", [])
    _show(line for message in errors for line in f"benchproof: {message}".splitlines())


def _receipts(run: Run) -> list[Path]:
    return [path for path in map(Path, read_json(run.file("outline.json"))["receipts"]) if path.exists()]


def _show(lines: Iterable[str]) -> None:
    if text := "\n".join(map(printable, lines)):
        print(f"\n{text}\n", file=sys.stderr, flush=True)
